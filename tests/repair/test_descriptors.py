import contextlib
import os
import resource
import socket
import sys

import psutil
import pytest

from tests.repair.helpers import has_ended, is_kept, kill
from tests.support.cli import failure, result
from tests.terminals.helpers import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it changes a running process's limit")


@contextlib.contextmanager
def descriptors(daemon, *, free=0, limit=None):
    process = psutil.Process(daemon.process.pid)
    limits = process.rlimit(resource.RLIMIT_NOFILE)
    if limit is None:
        used = set(map(int, os.listdir(f"/proc/{process.pid}/fd")))
        limit = [number for number in range(max(used) + free + 2) if number not in used][free]
    process.rlimit(resource.RLIMIT_NOFILE, (limit, limits[1]))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_NOFILE, limits)


async def stubborn_job(rpc, handle):
    ran = await rpc.call("terminal.run", terminal=handle, command="(nohup sleep 600 &>/dev/null & echo $!)")
    return psutil.Process(int(ran["output"]))


async def test_a_close_ends_the_processes_with_no_descriptor_free(start):
    daemon, handle = await start()
    rpc = await daemon.connect()
    job = await stubborn_job(rpc, handle)
    with descriptors(daemon):
        await rpc.call("terminal.close", terminal=handle)
        assert has_ended(job)


async def test_a_close_fails_where_not_even_the_reserve_helps(start):
    daemon, handle = await start()
    rpc = await daemon.connect()
    job = await stubborn_job(rpc, handle)
    with descriptors(daemon, limit=3):
        refusal = await rpc.refused("terminal.close", terminal=handle)
    assert (refusal.code, "open files" in refusal.message) == ("limit_exceeded", True)
    assert is_kept(daemon, handle)
    await rpc.call("terminal.close", terminal=handle)
    assert has_ended(job)


async def test_a_create_says_why_and_leaves_nothing_however_few_are_free(start):
    daemon, handle = await start()
    rpc = await daemon.connect()
    for free in range(5):
        with descriptors(daemon, free=free):
            reply = await (await rpc.start("terminal.create"))
        if "error" in reply:
            assert "open files" in reply["error"]["message"]
        else:
            await rpc.call("terminal.close", terminal=reply["result"]["terminal"]["handle"])
    await eventually(lambda: len(daemon.keeper().children()) == 1)
    assert is_kept(daemon.restart(), handle)


async def test_a_few_callers_still_get_in_and_the_rest_are_told_why(start):
    daemon, handle = await start()
    with descriptors(daemon):
        assert len(result(daemon, "terminal", "list")["terminals"]) == 1
        with contextlib.ExitStack() as stack:
            for _ in range(12):
                stack.enter_context(socket.socket(socket.AF_UNIX)).connect(str(daemon.home / "daemon.sock"))
            error = failure(daemon, "terminal", "list")
            assert (error["code"], "open files" in error["message"]) == ("limit_exceeded", True)
        await eventually(lambda: daemon.cli("terminal", "close", handle).returncode == 0)
    assert result(daemon, "terminal", "list")["terminals"] == []


async def test_a_dead_keeper_is_replaced_with_no_descriptor_free(start):
    daemon, handle = await start()
    rpc = await daemon.connect()
    with descriptors(daemon):
        await kill(daemon.keeper())
        assert not any("will end" in warning for warning in (await rpc.call("status.get"))["warnings"])
    assert is_kept(daemon.restart(), handle)
