"""The `program` of a terminal, from each source, and the waits for it."""

import asyncio
import os
import signal
import sys

import pytest

from orca_daemon.agents import identify
from tests.support.shells import prepare_home, shell_path
from tests.terminals.helpers import changed, enter, program, run, shell, show


def osc(body):
    return f"printf '\\033]7501;{body}\\033\\\\'"


async def becomes(rpc, handle, **wanted):
    """Take events until the program has those values."""
    while not wanted.items() <= ((terminal := await changed(rpc, handle))["program"] or {}).items():
        pass
    return terminal


@pytest.fixture
async def handle(rpc):
    await rpc.call("events.subscribe")
    return await shell(rpc)


async def test_a_silent_command_is_unknown_and_a_prompt_has_no_program(rpc, handle):
    assert (await show(rpc, handle))["program"] is None
    await enter(rpc, handle, "sleep 300")
    await becomes(rpc, handle, name="sleep", state="working", source="output")
    await becomes(rpc, handle, name="sleep", state="unknown", source="output")
    assert not (await rpc.call("terminal.wait", terminal=handle, for_="settled", timeoutMs=0))["satisfied"]
    sent = await rpc.call("terminal.send", terminal=handle, interrupt=True)
    result = await rpc.wait(handle, "settled", since=sent["offset"])
    assert (result["program"], result["exitCode"]) == (None, 130)


@pytest.mark.parametrize("name", ["bash", "zsh", "fish3", "fish4", "dash", "ksh", "nu", "pwsh"])
async def test_each_shell_names_its_launch_and_gives_way_to_its_prompt(new_daemon, name, tmp_path):
    daemon = new_daemon()
    daemon.configure(f"[terminal]\nshell = '{shell_path(name)}'")
    prepare_home(daemon.user_home)
    (script := tmp_path / "deploy.sh").write_text(f"{osc('state=blocked')}; read answer; exit 4")
    created = daemon.start().call("terminal.create", argv=["sh", str(script)])["terminal"]
    rpc = await daemon.connect()
    blocked = (await rpc.wait(created["handle"], "settled"))["program"]
    assert (blocked["name"], blocked["state"], blocked["source"]) == ("deploy.sh", "blocked", "report")
    ended = await rpc.wait(created["handle"], "settled", since=await enter(rpc, created["handle"], "y"))
    assert (ended["program"], ended["exitCode"]) in ((None, 4), (None, None))
    await daemon.disconnect()


async def test_a_launch_is_starting_while_the_shells_profile_runs(daemon, rpc):
    (daemon.user_home / ".bash_profile").write_text("read gate")
    program = (await show(rpc, handle := await rpc.create(argv=["python3", "-m", "pytest"])))["program"]
    assert (program["name"], program["state"]) == ("pytest", "starting")
    assert not (await rpc.call("terminal.wait", terminal=handle, for_="settled", timeoutMs=100))["satisfied"]


@pytest.mark.parametrize("exit_with_command", [False, True])
async def test_a_misspelt_program_settles_with_127(rpc, exit_with_command):
    handle = await rpc.create(argv=["cluade"], exitWithCommand=exit_with_command)
    result = await rpc.wait(handle, "settled")
    assert (result["exitCode"], result["program"]) == (127, None)


@pytest.mark.parametrize(
    "command",
    [
        "read -rsp 'Mot de passe ' secret",
        "read -rs secret",
        f"{sys.executable} -c 'import getpass; getpass.getpass(\"パスワード：\")'",
    ],
)
async def test_a_password_prompt_is_blocked(rpc, handle, command):
    await enter(rpc, handle, command)
    terminal = await becomes(rpc, handle, state="blocked", reason="auth", source="tty")
    assert terminal["activity"] == "attention"
    assert (await rpc.call("terminal.seen", terminal=handle))["terminal"]["activity"] == "attention"
    assert (await rpc.refused("terminal.prompt", terminal=handle, text="x")).data["reason"] == "blocked"
    assert (await rpc.wait(handle, "settled", since=await enter(rpc, handle, "pw")))["exitCode"] == 0


async def test_echo_that_is_off_with_no_reader_is_no_password_prompt(rpc, handle):
    await enter(rpc, handle, "stty -echo; printf 'Building... '; sleep 300")
    while (state := ((await changed(rpc, handle))["program"] or {}).get("state")) != "unknown":
        assert state != "blocked"


async def test_the_query_is_answered_before_the_device_attributes_and_reaches_no_viewer(rpc):
    source = r"""
        tty.setraw(0)
        os.write(1, b"\x1b]7501;?\x07\x1b]75"); time.sleep(0.05); os.write(1, b"01;?\x1b\\\x1b[c")
        reply = b""
        while not reply.endswith(b"c"):
            reply += os.read(0, 1000)
        body = b"\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth"
        print("READY " + str(reply == body + b"\x07" + body + b"\x1b\\\x1b[?1;2c"))  # in one write
    """
    assert "READY True" in await rpc.screen(await program(rpc, source))


async def test_reports_in_the_output_give_the_state_until_the_prompt(rpc, handle):
    steps = ["state=working:progress=40:app=deployer", "state=done:msg=U2hpcHBlZA", "state=clear"]
    await enter(rpc, handle, "; read; ".join([*map(osc, steps), osc("state=error")]))
    await becomes(rpc, handle, state="working", progress=40, name="deployer")
    await enter(rpc, handle, "")
    assert (await becomes(rpc, handle, state="done", message="Shipped"))["activity"] == "attention"
    seen = (await rpc.call("terminal.seen", terminal=handle))["terminal"]
    assert (seen["program"]["state"], seen["activity"] != "attention") == ("idle", True)
    await enter(rpc, handle, "")
    await becomes(rpc, handle, source="output")
    await rpc.wait(handle, "prompt", since=await enter(rpc, handle, ""))
    terminal = await show(rpc, handle)
    assert terminal["program"] is None and terminal["activity"] != "attention"


async def test_a_state_ends_with_the_program_that_gave_it(rpc, handle):
    await enter(
        rpc, handle, f'sh -c "{osc("state=blocked").replace(chr(92) * 2, "007")}; exec cat"; sleep 300'
    )
    terminal = await becomes(rpc, handle, state="blocked")
    os.kill((await show(rpc, handle))["foregroundPid"], signal.SIGKILL)
    terminal = await becomes(rpc, handle, name="sleep")
    assert terminal["program"]["source"] == "output"


async def test_one_that_the_command_line_gave_lasts_as_long_as_that(rpc, handle):
    await enter(rpc, handle, f"{osc('state=blocked')}; sleep 0.2; sleep 0.2; cat")
    assert (await becomes(rpc, handle, name="cat"))["program"]["state"] == "blocked"


async def test_a_script_reports_its_state_and_waits_hear_of_it(rpc, handle):
    async def report(**params):
        return await rpc.call("terminal.report", terminal=handle, **params)

    assert len((await report(state="blocked"))["warnings"]) == 1
    await enter(rpc, handle, "stty -echo -icanon; echo go; cat >/dev/null")
    await becomes(rpc, handle, name="cat")
    told = await report(state="blocked", reason="question", message="Which\none?\x1b[2J")
    assert told["terminal"]["program"]["message"] == "Which one? [2J"
    assert (await rpc.wait(handle, "blocked"))["program"]["reason"] == "question"
    since = await enter(rpc, handle, "that one")
    await rpc.wait(handle, "idle", idleMs=20)  # until then the Enter may be queued
    stale = await rpc.call("terminal.wait", terminal=handle, for_="settled", since=since, timeoutMs=600)
    assert (stale["satisfied"], stale["program"]["state"]) == (False, "blocked")
    await report(state="done")
    assert (await rpc.wait(handle, "settled", since=since))["program"]["state"] == "done"
    assert (await report(state="unknown"))["terminal"]["program"]["source"] == "output"


async def test_a_report_gives_way_to_a_later_change_that_a_rule_sees(start_toy):
    toy = await start_toy(profile=True)
    await toy.hold()
    await toy.call("report", state="working", session="s1")
    explained = await toy.call("explain")
    assert (explained["winner"]["rule"], explained["profile"], explained["session"]) == (
        "terminal.report",
        "toy",
        "s1",
    )
    assert {"source": "profile", "rule": "thinking", "state": "working"}.items() <= explained["opinions"][
        2
    ].items()
    sent = await toy.call("send", keys=["Escape"])
    settled = await toy.settled(since=sent["offset"])
    assert (settled["state"], settled["source"]) == ("idle", "profile")


async def test_a_profile_applies_to_a_running_program_and_a_bad_one_is_named(start_toy, toy_profile):
    toy, (path, text) = await start_toy(), toy_profile
    await toy.rpc.wait(toy.handle, "text", pattern="^toy>")
    assert (await toy.call("explain"))["profile"] is None
    path.write_text(text)
    path.with_name("bad.toml").write_text("\n\n[[rules")
    [warning] = (await toy.rpc.call("status.get"))["warnings"]
    assert "bad.toml" in warning and "line 3" in warning
    assert (await toy.settled())["name"] == "toy"


async def test_a_turn_that_ends_while_no_daemon_runs_is_done(toy, daemon):
    await toy.hold()
    pid = (await show(toy.rpc, toy.handle))["foregroundPid"]
    await daemon.disconnect()
    daemon.stop(signal.SIGKILL)
    os.kill(pid, signal.SIGUSR1)
    toy.rpc = await daemon.resume().connect()
    assert (await toy.settled())["state"] == "done"
    await toy.call("seen")
    await daemon.disconnect()
    toy.rpc = await daemon.restart(signal.SIGKILL).connect()
    assert (await toy.settled())["state"] == "idle"


async def test_a_notification_lasts_until_it_is_seen(daemon, rpc, handle):
    await run(rpc, handle, r"printf '\033]777;notify;Tests;12 passed\a'")
    await daemon.disconnect()
    rpc = await daemon.restart(signal.SIGKILL).connect()
    terminal = await show(rpc, handle)
    assert (terminal["notification"], terminal["activity"]) == ("Tests: 12 passed", "attention")
    terminal = (await rpc.call("terminal.seen", terminal=handle))["terminal"]
    assert terminal["notification"] is None and terminal["activity"] != "attention"
    assert b"12 passed" not in b"".join(path.read_bytes() for path in daemon.home.glob("terminals/*.json"))


async def test_the_line_editors_bell_wants_no_attention_and_a_commands_does(rpc, handle):
    sent = await rpc.call("terminal.send", terminal=handle, text="no-such-word\t")
    await rpc.wait(handle, "idle", since=sent["offset"], idleMs=200)
    assert (await show(rpc, handle))["activity"] != "attention"
    await rpc.call("terminal.send", terminal=handle, keys=["C-u"])
    await rpc.wait(handle, "prompt", since=await enter(rpc, handle, r"printf '\a'"))
    assert (await show(rpc, handle))["activity"] == "attention"


@pytest.mark.parametrize("since", [{}, {"since": 0}])
async def test_a_wait_for_a_servers_line_can_end_with_the_server(rpc, since):
    params = {"for_": "text", "pattern": "^listening", "whileRunning": True, **since}
    crashed = await rpc.create(argv=["sh", "-c", "echo no port; exit 7"])
    result = await rpc.call("terminal.wait", terminal=crashed, **params)
    assert (result["satisfied"], result["reason"], result["exitCode"]) == (False, "exited", 7)
    brief = await rpc.create(argv=["sh", "-c", "sleep 0.3; seq 50000; echo listening; seq 20"])
    assert (await rpc.call("terminal.wait", terminal=brief, **params))["satisfied"]


async def test_a_screen_that_nothing_has_drawn_on_is_not_an_idle_tui(rpc):
    handle = await rpc.create(
        argv=["sh", "-c", r"stty -echo -icanon; printf '\033[?25l'; read x; echo drawn; cat"]
    )
    wait = asyncio.create_task(rpc.wait(handle, "tui-idle", idleMs=20))
    await rpc.wait(handle, "idle", idleMs=500)
    assert not wait.done()
    await enter(rpc, handle, "")
    await wait
    assert "drawn" in await rpc.screen(handle)


async def test_a_password_that_is_asked_for_again_is_a_new_block(rpc):
    source = "import getpass\nwhile True: getpass.getpass()"
    handle = await rpc.create(argv=[sys.executable, "-c", source])
    await rpc.wait(handle, "blocked")
    for _ in range(3):
        await rpc.wait(handle, "blocked", since=await enter(rpc, handle, "wrong"))
    assert (await rpc.screen(handle)).count("Password:") == 4


async def test_a_report_just_after_the_create_holds_and_the_name_is_the_launchs(rpc):
    for pause in range(20):
        handle = await rpc.create(argv=["sleep", "300"])
        await asyncio.sleep(pause / 1000)  # to meet each step of the launch
        told = await rpc.call("terminal.report", terminal=handle, state="blocked")
        assert told["terminal"]["program"]["name"] == "sleep"
    for terminal in (await rpc.call("terminal.list"))["terminals"]:
        await rpc.wait(terminal["handle"], "idle", idleMs=300)
        assert (await show(rpc, terminal["handle"]))["program"]["state"] == "blocked"


@pytest.mark.parametrize("command", ["cat", "cat; read -t 1"])  # the second keeps the shell from its prompt
async def test_a_state_comes_back_with_its_suspended_job(rpc, handle, command):
    await enter(rpc, handle, command)
    await becomes(rpc, handle, name="cat")
    await rpc.call("terminal.report", terminal=handle, state="blocked", reason="permission")
    sent = await rpc.call("terminal.send", terminal=handle, keys=["C-z"])
    assert (await rpc.wait(handle, "prompt", since=sent["offset"]))["program"] is None
    await enter(rpc, handle, "fg")
    assert (await rpc.wait(handle, "blocked"))["program"]["reason"] == "permission"


@pytest.mark.parametrize("argv", [["python3", "-", "SECRET"], ["bash", "-s", "--", "SECRET"]])
def test_an_argument_of_a_program_from_standard_input_is_not_its_name(argv):
    assert identify([argv], []).name == argv[0]
