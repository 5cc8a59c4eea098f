import asyncio
from pathlib import Path

import psutil

from tests.repair.helpers import (
    any_keeper,
    exit_code,
    has_ended,
    is_kept,
    kill,
    refusal_to_serve,
    refused,
    stopped,
    warnings,
)
from tests.support.programs import linux_only
from tests.terminals.helpers import eventually


def holds_only(keeper, count):
    """Whether it has that many terminals open and no other child."""
    try:
        masters = [fd for fd in Path(f"/proc/{keeper.pid}/fd").iterdir() if fd.readlink().name == "ptmx"]
    except FileNotFoundError:  # it is just closing one
        return False
    return len(masters) == len(keeper.children()) == count


@any_keeper
@linux_only
async def test_creates_time_out_and_leave_no_process_when_it_wakes(start, version):
    daemon, handle = await start(version)
    keeper, rpc = daemon.keeper(), await daemon.connect()
    with stopped(keeper):
        for refusal in await asyncio.gather(*(rpc.refused("terminal.create") for _ in range(20))):
            assert refusal.code == "spawn_failed"
            assert f"keeper (process {keeper.pid})" in refusal.message
        assert f"keeper (process {keeper.pid})" in warnings(daemon)
        assert is_kept(daemon, handle)
    await eventually(lambda: not warnings(daemon))
    assert exit_code(daemon, await rpc.create(), "exit 3") == 3
    await eventually(lambda: holds_only(keeper, 1))


@any_keeper
@linux_only
async def test_close_and_stop_go_through_and_a_start_names_it(start, version):
    daemon, handle = await start(version)
    keeper = daemon.keeper()
    doomed = daemon.call("terminal.create")["terminal"]
    shell = psutil.Process(doomed["pid"])
    with stopped(keeper):
        closing = asyncio.create_task(
            asyncio.to_thread(daemon.call, "terminal.close", terminal=doomed["handle"])
        )
        assert "keeper" in (await asyncio.to_thread(refused, daemon, "terminal.create")).message
        await closing
        assert has_ended(shell)
        assert daemon.stop() == 0
        assert f"kill -CONT {keeper.pid}" in refusal_to_serve(daemon)["message"]
    daemon.resume()
    assert [terminal["handle"] for terminal in daemon.call("terminal.list")["terminals"]] == [handle]
    assert is_kept(daemon, handle)
    await eventually(lambda: holds_only(keeper, 1))


async def test_killing_it_is_safe_as_the_warning_says(start):
    daemon, handle = await start()
    with stopped(keeper := daemon.keeper()):
        await eventually(lambda: "killing the keeper is safe" in warnings(daemon))
        creating = await (await daemon.connect()).start("terminal.create")
        await kill(keeper)
    assert "result" in await creating
    assert is_kept(daemon.restart(), handle)
