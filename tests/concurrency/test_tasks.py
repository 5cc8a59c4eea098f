import asyncio

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError


async def test_join_waits_for_tasks_that_tasks_start():
    tasks, log = Tasks(), []

    async def chain(depth):
        await asyncio.sleep(0)
        log.append(depth)
        if depth:
            tasks.start(chain(depth - 1))

    tasks.start(chain(3))
    await tasks.join()
    assert log == [3, 2, 1, 0]


async def test_work_that_must_complete_outlives_its_caller():
    tasks, go, log = Tasks(), asyncio.Event(), []

    async def work():
        log.append(await go.wait())

    caller = asyncio.create_task(tasks.complete(work()))
    await asyncio.sleep(0)
    caller.cancel()
    go.set()
    await tasks.join()
    assert log == [True]


async def test_a_fault_is_logged_and_a_refusal_is_not(caplog):
    async def fail(error):
        raise error

    tasks = Tasks()
    tasks.start(fail(OrcaError("forbidden", "a refusal")))
    tasks.start(fail(KeyError("a fault")))
    await tasks.join()
    assert [type(record.exc_info[1]) for record in caplog.records] == [KeyError]
