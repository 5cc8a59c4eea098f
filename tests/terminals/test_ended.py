"""A terminal whose program has ended costs little memory, and stays readable."""

import signal

import psutil
import pytest

from tests.terminals.helpers import Stream, eventually, lines, show

MEGABYTE = 2**20
# Mostly a sequence that no screen keeps, which fills a ring quickly with either engine.
PRINT = r"""
    echo first; seq -f '%g {filler}' 5000
    for n in $(seq {blocks}); do printf '\e_%060000d\e\\' 0; done; echo last
"""


async def ended(rpc, megabytes=1):
    command = PRINT.format(filler="filler " * 14, blocks=int((megabytes - 0.6) * MEGABYTE / 60_000))
    handle = await rpc.create(command=command, exitWithCommand=True)
    await rpc.wait(handle, "exit")
    return handle


async def on_disk(daemon, handle):
    record = daemon.home / "terminals" / f"{handle}.json"
    await eventually(lambda: '"exited"' in record.read_text())


async def whole_output(rpc, handle):
    stream = await Stream.open(rpc, handle, offset=0, encoding="binary")
    await stream.until("terminal.exited")
    return None if stream.count("terminal.reset") else bytes(stream.data)


async def test_exited_terminals_hold_next_to_no_memory_and_no_descriptor(daemon, rpc):
    process, sizes = psutil.Process(daemon.process.pid), []
    for _ in range(12):
        await on_disk(daemon, handle := await ended(rpc, 4))
        sizes.append((process.memory_info().rss, process.num_fds()))
    assert sizes[-1][0] - sizes[1][0] < 20 * MEGABYTE  # they printed 40
    await eventually(lambda: process.num_fds() <= sizes[1][1])
    assert (await lines(rpc, handle))[-1] == "last"


@pytest.mark.parametrize("stored", [True, False])
async def test_the_ring_stays_readable_after_the_exit_and_a_restart(daemon, rpc, stored):
    daemon.configure(f"[terminal]\nstoreContents = {str(stored).lower()}\n")
    await on_disk(daemon, handle := await ended(rpc))
    output, described = await whole_output(rpc, handle), await show(rpc, handle)
    assert b"first\r\n1 filler" in output
    assert output.endswith(b"last\r\n")
    rpc = await daemon.restart(signal.SIGKILL).connect()
    assert (await whole_output(rpc, handle), await show(rpc, handle)) == (output, described)
    await rpc.wait(handle, "text", pattern="^first$", since=0)
    ring = daemon.home / "terminals" / f"{handle}.ring"
    assert (ring.stat().st_mode & 0o777 == 0o600) if stored else not ring.exists()


async def test_rings_that_stay_in_memory_have_a_total_and_the_oldest_go_first(daemon, rpc):
    daemon.configure("[terminal]\nstoreContents = false\n[limits]\nringBytes = 33554432\n")
    handles = [await ended(rpc, 24) for _ in range(3)]
    await on_disk(daemon, handles[-1])
    await (await Stream.open(rpc, handles[0], offset=0, window=1)).until("terminal.reset")
    for _ in range(2):
        assert [await whole_output(rpc, handle) is not None for handle in handles] == [False, True, True]
        assert (await lines(rpc, handles[0]))[-1] == "last"
        await rpc.wait(handles[0], "text", pattern="^last$", since=0)
        rpc = await daemon.restart().connect()


async def test_contents_follow_the_setting_and_stay_readable(daemon, rpc):
    await on_disk(daemon, handle := await ended(rpc))
    text, folder = await lines(rpc, handle), daemon.home / "terminals"
    for stored, suffixes in ((False, {".json"}), (True, {".json", ".launch", ".screen", ".commands"})):
        await rpc.call("settings.set", key="terminal.storeContents", value=stored)
        await eventually(lambda suffixes=suffixes: {path.suffix for path in folder.iterdir()} == suffixes)
        assert await lines(rpc, handle) == text


@pytest.mark.parametrize("damage", ["deleted", "cut short"])
async def test_a_ring_file_that_is_damaged_costs_only_the_ring(daemon, rpc, damage):
    await on_disk(daemon, handle := await ended(rpc))
    path = daemon.home / "terminals" / f"{handle}.ring"
    path.unlink() if damage == "deleted" else path.write_bytes(path.read_bytes()[:50_000])
    assert await whole_output(rpc, handle) is None
    await rpc.wait(handle, "text", pattern="^last$", since=0)


async def test_a_search_that_runs_out_of_time_does_not_say_that_the_text_is_absent(rpc):
    command = r"printf '\e[H\e[31mredrawn %060d\e[K' $(seq 90000); echo; echo needle"
    handle = await rpc.create(command=command, exitWithCommand=True)
    await rpc.wait(handle, "exit")
    for pattern in ("^needle", "[0-f]*0" + "[0-f]{1000}" * 8 + "z|^needle"):
        result = await rpc.call(
            "terminal.wait", terminal=handle, for_="text", pattern=pattern, since=0, timeoutMs=0
        )
        assert result["satisfied"] or result["reason"] == "timeout"
    assert (await rpc.call("terminal.wait", terminal=handle, for_="text", pattern="absent", since=0))[
        "reason"
    ] == "exited"
