import asyncio
import threading
import time

import pytest

from orca_daemon.concurrency import SLICE_SECONDS, Share
from orca_daemon.protocol.errors import OrcaError


def slice_of_work(log, name):
    def work():
        time.sleep(SLICE_SECONDS)
        log.append(name)

    return work


async def test_a_callers_work_queues_behind_its_own_and_keeps_its_order():
    greedy, modest, log = Share(0), Share(0), []
    jobs = [asyncio.create_task(greedy.run(slice_of_work(log, number))) for number in range(50)]
    await asyncio.sleep(0)
    await modest.run(slice_of_work(log, "modest"))
    await asyncio.gather(*jobs)
    assert log == [0, "modest", *range(1, 50)]


async def test_cancelled_work_does_not_block_the_queue():
    share, log = Share(0), []
    jobs = [asyncio.create_task(share.run(slice_of_work(log, number))) for number in range(200)]
    await asyncio.sleep(0)
    for job in jobs[1:-1]:
        job.cancel()
    await jobs[-1]
    assert log == [0, 199]


async def test_a_caller_has_one_thread_even_after_it_cancels():
    share, other, release, log = Share(0), Share(0), threading.Event(), []

    def prepare(name, work):
        return lambda: log.append(name) or work

    first = asyncio.create_task(share.run_in_thread(prepare("first", release.wait)))
    await asyncio.sleep(0)
    first.cancel()
    second = asyncio.create_task(share.run_in_thread(prepare("second", lambda: 2)))
    assert await other.run_in_thread(prepare("other", lambda: 3)) == 3
    assert log == ["first", "other"]
    release.set()
    assert await second == 2


def test_memory_past_the_limit_is_refused_until_some_is_given_back():
    share = Share(2 * 2**20)
    with share.reserve(2 * 2**20, "all"), pytest.raises(OrcaError, match=r"one more: the limit is 2 MiB"):
        share.reserve(1, "one more").__enter__()
    with share.reserve(2 * 2**20, "all again"):
        pass
