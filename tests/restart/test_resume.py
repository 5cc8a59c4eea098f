"""Which conversation a terminal remembers. A toy stands in for the agent; `test_reboot.py` has real ones."""

import json
import signal
import sys

import pytest

from tests.terminals.helpers import enter, run, shell, show

PROFILE = """
resume = ["toy", "--continue={session}"]
resumeArgs = { keep = ["--model NAME"], drop = ["--continue ID"] }
hooks = { args = ["--hooked"] }
"""
TOY = f"""#!{sys.executable}
import json, os, sys
print("TOY", json.dumps([os.getcwd(), *sys.argv[1:]]), flush=True)
input()
"""


@pytest.fixture(scope="module")
def tools(shared_daemon, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    (profiles := shared_daemon.home / "agents").mkdir()
    for name, profile in (
        ("toy", PROFILE),
        ("mute", ""),
        ("lazy", "resumeNeedsTurn = true" + PROFILE.replace("toy", "lazy")),
    ):
        (profiles / f"{name}.toml").write_text(profile)
        (folder / name).write_text(TOY)
        (folder / name).chmod(0o700)
    return folder


async def started(rpc, handle, since=0):
    """Return the toy's folder and arguments."""
    line = (await rpc.wait(handle, "text", pattern=r"^TOY \[.*\]$", since=since))["line"]
    return json.loads(line.removeprefix("TOY "))


async def report(rpc, handle, **said):
    await rpc.call("terminal.explain", terminal=handle)  # which reads the profiles
    return (await rpc.call("terminal.report", terminal=handle, **said))["terminal"]["resumable"]


async def resume(rpc, handle):
    warnings = (await rpc.call("terminal.restart", terminal=handle, resume=True, force=True))["warnings"]
    return await started(rpc, handle), warnings


async def test_a_resume_keeps_options_and_hooks_and_a_plain_restart_keeps_the_session(shared, tools):
    argv = [str(tools / "toy"), "--model", "big", "--odd", "Delete it all"]
    handle = await shared.create(argv=argv, hooks=True, cwd="/")
    await started(shared, handle)
    assert await report(shared, handle, session="it's $one")
    expected = ["/", "--hooked", "--continue=it's $one", "--model", "big"]
    for _ in range(2):  # although the resumed one has reported nothing
        arguments, (warning,) = await resume(shared, handle)
        assert arguments == expected and "without --odd," in warning

    await shared.call("terminal.restart", terminal=handle, force=True)
    assert await started(shared, handle) == ["/", "--hooked", *argv[1:]]
    assert (await resume(shared, handle))[0] == expected
    await report(shared, handle, session="two")
    assert "--continue=two" in (await resume(shared, handle))[0]


async def test_an_agent_that_was_typed_is_resumed_in_its_own_folder(shared, shared_daemon, tools, tmp_path):
    handle = await shell(shared, cwd="/")
    await started(shared, handle, await enter(shared, handle, f"cd {tmp_path}; {tools}/toy --model big go"))
    assert await report(shared, handle, session="one")
    await shared.wait(handle, "prompt", since=await enter(shared, handle, ""))
    await run(shared, handle, f"cd /; echo | {tools}/toy --version")
    shared_daemon.restart(signal.SIGKILL)
    rpc = await shared_daemon.connect()
    assert await resume(rpc, handle) == ([str(tmp_path), "--continue=one", "--model", "big"], [])

    # Another one has a turn, and nobody says which conversation that was.
    await rpc.wait(handle, "prompt", since=await enter(rpc, handle, ""))
    await started(rpc, handle, await enter(rpc, handle, f"{tools}/toy"))
    assert not await report(rpc, handle, state="working")


@pytest.mark.parametrize(
    ("program", "session", "reason"),
    [
        (None, None, "no_agent"),
        ("mute", "one", "no_resume"),
        ("toy", None, "no_session"),
        ("toy", "--yes", "no_session"),
        ("lazy", "one", "no_session"),
    ],
)
async def test_a_resume_that_cannot_be_had_ends_nothing(shared, tools, program, session, reason):
    handle = await shared.create(**{"argv": [str(tools / program)]} if program else {})
    await (started(shared, handle) if program else shared.wait(handle, "prompt"))
    assert not await report(shared, handle, state="idle", session=session)
    error = await shared.refused("terminal.restart", terminal=handle, resume=True, force=True)
    assert (error.code, error.data["reason"]) == ("unsupported", reason)
    terminal = await show(shared, handle)
    assert (terminal["status"], terminal["restartedAt"]) == ("running", None)
    assert await report(shared, handle, state="working") is (program == "lazy")
