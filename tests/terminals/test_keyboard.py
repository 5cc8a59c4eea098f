"""Programs and shells that turn on the kitty keyboard protocol."""

import pytest

from tests.support.shells import serving
from tests.terminals.helpers import enter, eventually, program, run

ALL_KEYS = """
    tty.setraw(0)
    os.write(1, b"\\x1b[>9u\\x1b[?u")
    print(f"READY {os.read(0, 99)}", end="\\r\\n")
    while True:
        print(f"got {os.read(0, 99)}", end="\\r\\n")
"""


async def test_the_query_is_answered_and_enter_and_interrupt_are_encoded(rpc):
    handle = await program(rpc, ALL_KEYS)
    assert r"READY b'\x1b[?9u'" in await rpc.screen(handle)
    for part, expected in [("enter", r"got b'\x1b[13u'"), ("interrupt", r"got b'\x1b[99;5u'")]:
        sent = await rpc.call("terminal.send", terminal=handle, **{part: True})
        assert (await rpc.wait(handle, "text", pattern="got.*", since=sent["offset"]))["match"] == expected


async def test_an_interrupt_stays_a_signal_where_signals_are_on(rpc):
    handle = await program(rpc, "print('\\x1b[>1uREADY'); time.sleep(600)")
    await rpc.call("terminal.send", terminal=handle, interrupt=True)
    assert (await rpc.wait(handle, "exit"))["signal"] == "SIGINT"


async def test_a_killed_programs_flags_do_not_reach_the_shell(rpc):
    handle = await program(rpc, "print('\\x1b[>4;2m\\x1b[>31uREADY'); time.sleep(600)", exitWithCommand=False)
    await rpc.call("terminal.signal", terminal=handle, signal="KILL")
    await rpc.wait(handle, "prompt")
    await rpc.call("terminal.send", terminal=handle, text="false", keys=["C-u"])
    since = await enter(rpc, handle, "echo $((6 * 7))")
    await rpc.wait(handle, "text", pattern="^42$", since=since)


@pytest.mark.parametrize("erase", [{"interrupt": True}, {"keys": ["C-c"]}, {"keys": ["C-u"]}])
async def test_fish_takes_a_command_after_a_line_was_erased(new_daemon, erase):
    async with serving("fish4", new_daemon()) as fish:
        rpc = fish.rpc
        handle = await rpc.create()
        await rpc.wait(handle, "prompt")
        await rpc.call("terminal.send", terminal=handle, text="half a line")

        def drawn_with_flags():
            shown = "".join(fish.daemon.call("terminal.read", terminal=handle)["lines"])
            ansi = fish.daemon.call("terminal.snapshot", terminal=handle)["ansi"]
            return "half a line" in shown and "\x1b[>5u" in ansi

        await eventually(drawn_with_flags)
        await rpc.wait(handle, "idle", idleMs=300)
        await rpc.call("terminal.send", terminal=handle, **erase)
        assert (await run(rpc, handle, "echo clean"))["output"] == "clean\n"
