"""Whatever a `view` device asks for, the owner's terminals stay usable.

The ceilings here only catch a stall or a leak. The benchmark has the figures.
"""

import asyncio
import contextlib
import itertools

import psutil
import pytest

from tests.support.rpc import Rpc
from tests.support.transports import LISTEN, pair
from tests.terminals.helpers import Stream, enter, program, run, shell

STALL_SECONDS = 8
GROWTH_BYTES = 200 * 2**20
SLOW = "[ -z]*e[ -z]{900}"
FILL = r"""seq -f $'\e[32m%g\e[m {}' 5000""".format("filler " * 14)


@pytest.fixture
def daemon(new_daemon):
    return new_daemon().start(*LISTEN)


@pytest.fixture
async def viewer(daemon):
    connection = await Rpc.connect(daemon.url, pair(daemon, "view")["token"])
    yield connection
    with contextlib.suppress(ConnectionError):
        await connection.close()


LOADS = {
    "costly patterns": (256, "terminal.wait", lambda n: {"for_": "text", "pattern": rf"\pL{{300}}{n}"}),
    "large patterns": (256, "terminal.wait", lambda n: {"for_": "text", "pattern": rf"\pL{{15}}7{n}"}),
    "slow patterns": (256, "terminal.wait", lambda n: {"for_": "text", "pattern": f"{SLOW}{n}", "since": 0}),
    "one replay": (2000, "terminal.wait", lambda n: {"for_": "text", "pattern": "never", "since": 0}),
    "many replays": (2000, "terminal.wait", lambda n: {"for_": "text", "pattern": f"never{n}", "since": n}),
    "live waits": (2000, "terminal.wait", lambda n: {"for_": "text", "pattern": f"never{n}"}),
    "quiet waits": (2000, "terminal.wait", lambda n: {"for_": "tui-idle", "idleMs": 10**6}),
    "snapshots": (1500, "terminal.snapshot", lambda n: {}),
    "subscriptions": (1500, "terminal.subscribe", lambda n: {}),
}  # fmt: skip


@pytest.mark.parametrize("load", LOADS)
async def test_a_viewers_costly_calls_stall_nobody_else(daemon, rpc, viewer, load):
    busy, other = await shell(rpc), await shell(rpc)
    await run(rpc, busy, FILL)
    stream, process = await Stream.open(rpc, busy, scrollback=0), psutil.Process(daemon.process.pid)
    before, (count, method, params) = process.memory_info().rss, LOADS[load]
    replies = [await viewer.start(method, terminal=busy, **params(number)) for number in range(count)]
    for number in range(4):
        async with asyncio.timeout(STALL_SECONDS):
            await rpc.call(
                "terminal.send", terminal=busy, paste=f"echo $((1000 + {number}))x", keys=["Enter"]
            )
            await stream.until(b"100%dx" % number)
            assert (await run(rpc, other, f"echo {number}"))["output"] == f"{number}\n"
        assert process.memory_info().rss - before < GROWTH_BYTES
    errors = [reply.result()["error"] for reply in replies if reply.done() and "error" in reply.result()]
    assert all(error["data"]["code"] == "limit_exceeded" and "limit" in error["message"] for error in errors)
    for reply in replies:
        reply.cancel()


async def test_a_viewers_waits_never_pause_a_program(daemon, rpc, viewer):
    daemon.configure("[limits]\nringBytes = 1048576\n")
    handle = await program(rpc, "print('READY'); input(); print(('a' * 99 + '\\n') * 40_000)")
    slow = "[0-f]*a" + "[0-f]{1000}" * 8
    waits = [
        await viewer.start(
            "terminal.wait", terminal=handle, for_="text", pattern=f"{slow}z{since}", since=since
        )
        for since in range(8)
    ]
    await enter(rpc, handle, "")
    assert (await rpc.wait(handle, "exit"))["exitCode"] == 0
    for wait in waits:
        wait.cancel()


@pytest.mark.parametrize("with_since", [True, False])
async def test_a_viewers_wait_sees_a_line_in_a_flood_longer_than_the_ring(daemon, rpc, viewer, with_since):
    daemon.configure("[limits]\nringBytes = 1048576\n")
    source = """
        print("needle 0\\r\\nREADY")
        input()
        for number in range(1, 4):
            print(("x" * 99 + "\\n") * 12_000 + f"needle {number}")
        print(("x" * 99 + "\\n") * 12_000 + "needle 4")
    """
    handle = await program(rpc, source)
    since = {"since": (await rpc.call("terminal.snapshot", terminal=handle))["offset"]} if with_since else {}
    waits = [
        await viewer.start(
            "terminal.wait", terminal=handle, for_="text", pattern=f"^needle {number}$", **since
        )
        for number in (1, 2, 3, 4)
    ]
    await viewer.call("terminal.show", terminal=handle)
    await enter(rpc, handle, "")
    # A viewer may not pause the program, so on a busy machine it can fall behind. Then it must say so.
    results = [(await wait)["result"] for wait in waits]
    for number, result in enumerate(results, 1):
        assert result.get("match") == f"needle {number}" or result["truncated"], result
    assert results[-1]["satisfied"]  # the last line never leaves the ring


async def test_many_waits_for_the_same_text_are_all_satisfied(rpc, viewer):
    handle = await shell(rpc)
    await run(rpc, handle, FILL)
    starts = itertools.cycle([{}, {"since": 0}])
    waits = [
        await viewer.start("terminal.wait", terminal=handle, for_="text", pattern="^done$", **next(starts))
        for _ in range(1000)
    ]
    await run(rpc, handle, "echo done")
    assert {reply["result"]["match"] for reply in await asyncio.gather(*waits)} == {"done"}
