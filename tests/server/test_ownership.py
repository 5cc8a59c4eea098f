"""No task outlives its owner, however the owner is interrupted."""

import asyncio

import pytest

from orca_daemon.concurrency import Tasks
from orca_daemon.server.callers import Callers, Credential

PHONE = Credential("phone", "view")


async def test_an_owner_that_is_cancelled_while_it_closes_still_joins_its_tasks():
    tasks, started, cleaning, may_end = Tasks(), asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def slow_to_end():
        try:
            started.set()
            await asyncio.Future()
        finally:
            cleaning.set()
            await may_end.wait()

    task = tasks.start(slow_to_end())
    await started.wait()
    owner = asyncio.create_task(tasks.close())
    await cleaning.wait()
    for _ in range(2):
        owner.cancel()
        assert not (await asyncio.wait([owner], timeout=0.01))[0]
    may_end.set()
    with pytest.raises(asyncio.CancelledError):
        await owner
    assert task.done()


async def test_a_stop_ends_the_calls_of_a_caller_that_has_only_just_left():
    callers, calls, ended = Callers(), Tasks(), []
    call = calls.start(asyncio.Event().wait())
    callers.adopt(calls, lambda: ended.append(call.cancelled()))
    await callers.stop()
    assert ended == [True]


async def test_a_device_gets_no_new_share_by_connecting_again():
    callers = Callers()
    with callers.admit(PHONE) as first:
        pass
    with callers.admit(PHONE) as second:
        assert second.share is first.share
