"""What the kernel tells of a job's processes."""

import subprocess
import sys

import psutil
import pytest

from orca_daemon.terminals import job
from tests.terminals.helpers import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")


@pytest.fixture
async def sleeper():
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as process:
        await eventually(lambda: psutil.Process(process.pid).status() == psutil.STATUS_SLEEPING)
        yield process.pid
        process.kill()


async def test_a_process_that_has_only_just_fallen_asleep_is_not_taken_for_a_reader(sleeper, monkeypatch):
    monkeypatch.setattr(job, "_sleeping_place", lambda thread: None if thread == sleeper else "futex_wait")
    assert not job.may_be_polling(sleeper)


async def test_where_the_kernel_shows_no_place_any_sleeper_may_be_a_reader(sleeper, monkeypatch):
    monkeypatch.setattr(job, "_sleeping_place", lambda thread: None)
    await eventually(lambda: job.may_be_polling(sleeper))
