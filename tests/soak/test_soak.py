"""A few rounds of what `python -m scripts.soak` does at length."""

import signal

import pytest

from tests.soak.cycles import create_and_close
from tests.soak.printer import records
from tests.soak.restarts import CONFIG, LOSS_PER_KILL, gaps, restart_under_load
from tests.support.forked_daemon import ForkedDaemon


@pytest.fixture
def forked(tmp_path):
    daemon = ForkedDaemon(tmp_path)
    daemon.configure(CONFIG)
    yield daemon.start()
    daemon.close()


async def test_graceful_restarts_lose_no_byte(forked):
    assert (await restart_under_load(forked, signal.SIGTERM, 4, seed=1)).gaps == []


async def test_a_kill_loses_at_most_the_read_in_flight(forked):
    tally = await restart_under_load(forked, signal.SIGKILL, 10, seed=1)
    assert sum(tally.gaps) <= 10 * LOSS_PER_KILL
    assert tally.received_bytes > 2 * 2**20  # both rings have wrapped


def test_gaps_are_measured_to_the_byte_and_a_repeat_is_refused():
    printed = records("full-screen", 0, 500)
    assert gaps(printed, printed) == []
    assert gaps(printed, printed[:1000] + printed[1001:9000] + printed[13_097:]) == [1, 4097]
    with pytest.raises(AssertionError, match="repeated"):
        gaps(printed, printed[:9000] + printed[5000:])


async def test_create_and_close_cycles_leave_nothing(daemon, rpc):
    before, after = await create_and_close(daemon, rpc, 20), await create_and_close(daemon, rpc, 100)
    assert after[1:] == before[1:]
    assert after.keeper_children == 0
    assert after.rss - before.rss < 8 * 2**20
    assert not [path for folder in ("terminals", "launch") for path in (daemon.home / folder).glob("*")]
