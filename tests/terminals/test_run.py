"""`terminal.run` in bash. tests/launch runs it in the other shells."""

import asyncio
import signal

import psutil
import pytest

from tests.repair.helpers import stopped
from tests.support.programs import need
from tests.terminals.helpers import enter, run, shell, show


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("true", "", 0),
        ("echo hi; (exit 3)", "hi\n", 3),
        ("printf bare", "bare", 0),
        (r"printf '\n\na\n\n'", "\n\na\n\n", 0),
        (r"printf '10%%\r\e[32m100%%\e[m\n'", "100%\n", 0),
        ("printf '%0300d\n' 0", "0" * 300 + "\n", 0),
        ("seq 20000", "".join(f"{n}\n" for n in range(1, 20_001)), 0),
        (r"printf 'a\e]133;D;9\ab\n'", "ab\n", 0),
    ],
    ids=["silent", "status", "no newline", "blank lines", "redrawn", "wrapped", "long", "forged mark"],
)
async def test_run_returns_the_commands_own_output(rpc, command, output, status):
    result = await run(rpc, await rpc.create(), command)
    assert (result["completed"], result["exitCode"], result["truncated"]) == (True, status, False)
    assert result["output"] == output


async def test_output_beyond_the_ring_is_cut_at_the_start(daemon, rpc):
    daemon.configure("[limits]\nringBytes = 1048576\n")
    result = await run(rpc, await rpc.create(), "seq -f %060g 50000")
    numbers = [int(line) for line in result["output"].splitlines()]
    assert result["truncated"]
    assert numbers == list(range(numbers[0], 50_001))


async def test_a_timeout_leaves_the_command_running(rpc):
    handle = await shell(rpc)
    result = await run(rpc, handle, "echo so far; read x; echo got $x", timeoutMs=2000)
    assert (result["completed"], result["reason"], result["output"]) == (False, "timeout", "so far\n")
    assert (await rpc.refused("terminal.run", terminal=handle, command="true")).code == "terminal_busy"
    await rpc.wait(handle, "text", pattern="got it", since=await enter(rpc, handle, "it"))
    await rpc.wait(handle, "prompt")
    assert (await run(rpc, handle, "echo $x"))["output"] == "it\n"


async def test_an_interrupted_run_returns(rpc):
    handle = await shell(rpc)
    running = asyncio.create_task(run(rpc, handle, "sh -c 'echo sta\"\"rted; exec sleep 600'"))
    await rpc.wait(handle, "text", pattern="^started")
    await rpc.call("terminal.send", terminal=handle, interrupt=True)
    assert ((await running)["completed"], (await running)["exitCode"]) == (True, 130)


async def test_a_command_that_ends_the_shell(rpc):
    result = await run(rpc, await rpc.create(), "echo bye; exit 5")
    assert (result["completed"], result["reason"], result["exitCode"]) == (False, "exited", 5)
    assert result["output"].startswith("bye\n")


async def test_run_never_joins_onto_half_typed_text(rpc):
    handle = await shell(rpc)
    await rpc.call("terminal.send", terminal=handle, text="rm -rf ")
    assert "typed" in (await rpc.refused("terminal.run", terminal=handle, command="pwd")).message
    await rpc.call("terminal.send", terminal=handle, interrupt=True)
    assert (await run(rpc, handle, "echo clean"))["output"] == "clean\n"


async def test_text_that_a_stalled_shell_has_not_shown_yet_is_a_draft_too(rpc):
    handle = await shell(rpc)
    with stopped(psutil.Process((await show(rpc, handle))["pid"])):
        await rpc.call("terminal.send", terminal=handle, text="echo mine")
        assert "typed" in (await rpc.refused("terminal.run", terminal=handle, command="pwd")).message
    await rpc.call("terminal.send", terminal=handle, enter=True)
    await rpc.wait(handle, "text", pattern="^mine$")


async def test_racing_runs_never_mix_their_output(rpc):
    handle = await shell(rpc)
    replies = await asyncio.gather(
        *[await rpc.start("terminal.run", terminal=handle, command=f"echo {n}") for n in range(6)]
    )
    assert any("result" in reply for reply in replies)
    for number, reply in enumerate(replies):
        assert reply["result"]["output"] == f"{number}\n" if "result" in reply else "busy" in str(reply)


async def test_run_waits_out_a_slow_start(daemon, rpc):
    (daemon.user_home / ".bash_profile").write_text("sleep 6\n")
    assert (await run(rpc, await rpc.create(), "echo late"))["output"] == "late\n"


@pytest.mark.parametrize("cause", ["setting", "dash", "replaced"])
async def test_a_shell_with_no_marks_is_unsupported(daemon, rpc, cause):
    if cause == "replaced":
        (daemon.user_home / ".bash_profile").write_text(f"exec {need('zsh')} -f\n")
    else:
        setting = "promptMarks = false" if cause == "setting" else f"shell = '{need('dash')}'"
        daemon.configure(f"[terminal]\n{setting}\n")
    assert (
        await rpc.refused("terminal.run", terminal=await rpc.create(), command="true")
    ).code == "unsupported"


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "nu", "pwsh"])
async def test_the_screen_tells_whether_the_line_is_empty(daemon, rpc, name):
    daemon.configure(f"[terminal]\nshell = '{need(name)}'\n")
    handle = await shell(rpc)
    for text, keys, free in [("", ["Left"], True), ("abc", ["C-w"], True), ("abc", ["Home"], False)]:
        sent = await rpc.call("terminal.send", terminal=handle, text=text, keys=keys)
        await rpc.wait(handle, "idle", idleMs=700, since=None if free else sent["offset"])
        reply = await (await rpc.start("terminal.run", terminal=handle, command="echo ok"))
        assert reply["result"]["output"] == "ok\n" if free else "already typed" in reply["error"]["message"]
        await rpc.wait(handle, "prompt")


async def test_text_typed_ahead_or_before_a_crash_is_not_joined_onto(daemon, rpc):
    handle = await shell(rpc)
    await enter(rpc, handle, "sleep 0.3")
    await rpc.call("terminal.send", terminal=handle, text="touch victim")
    await rpc.wait(handle, "prompt")
    assert "typed" in (await rpc.refused("terminal.run", terminal=handle, command="pwd")).message
    rpc = await daemon.restart(signal.SIGKILL).connect()
    assert "typed" in (await rpc.refused("terminal.run", terminal=handle, command="pwd")).message


async def test_very_long_output_is_cut_to_its_last_rows(rpc):
    result = await run(rpc, await shell(rpc), "seq 150000")
    assert result["truncated"]
    assert result["output"] == "".join(f"{n}\n" for n in range(50_001, 150_001))
