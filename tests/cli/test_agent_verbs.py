"""`prompt`, `report`, `seen` and `explain`, with a stand-in for an agent."""

import json
import os
import signal
import subprocess
import time

import pytest

from orca_daemon.protocol.versions import SHELL_SELECTION
from tests.support import stand_in_agent
from tests.support.cli import create, failure, result, text, wait
from tests.support.daemon import ORCA
from tests.support.rpc import DEADLINE
from tests.support.scripted_host import ScriptedHost


@pytest.fixture
def agent(daemon, tmp_path):
    program = stand_in_agent.install(tmp_path, daemon)
    return text(daemon, "terminal", "create", "--title", "fix", "--hooks", "--", program).strip()


@pytest.fixture
def sleeper(daemon):
    handle = create(daemon, argv=["sh", "-c", "echo started; sleep 600"])
    wait(daemon, handle, "text", pattern="^started")
    return handle


def prompt(daemon, *arguments, **options):
    done = daemon.cli("terminal", "prompt", "fix", *arguments, **options)
    return done.returncode, done.stdout, done.stderr


def explain(daemon, handle):
    return daemon.call("terminal.explain", terminal=handle)


def test_a_conversation(daemon, agent):
    assert prompt(daemon, "Look at $HOME", "--wait") == (0, "Done: Look at $HOME\n", "")
    assert prompt(daemon, "--wait", input="\ufeffone\r\ntwo\r\n") == (0, "Done: one two\n", "")
    assert "done" in text(daemon, "terminal", "list")
    text(daemon, "terminal", "seen", "fix")
    assert result(daemon, "terminal", "show", "fix")["terminal"]["program"]["state"] == "idle"


def test_a_blocked_agent_is_named_and_never_approved_by_a_prompt(daemon, agent):
    assert prompt(daemon, "Clean", "--wait") == (
        3,
        "",
        "orca: agent: blocked (permission): Run rm -r build?\n",
    )
    assert failure(daemon, "terminal", "prompt", "fix", "More", status=3)["data"]["reason"] == "blocked"
    assert failure(daemon, "terminal", "send", "fix", "--paste", "More", "--enter")["code"] == "terminal_busy"
    for verb in (["list"], ["show", "fix"], ["explain", "fix"], ["wait", "fix", "blocked"]):
        shown = text(daemon, "terminal", *verb)
        assert "blocked (permission)" in shown and "Run rm -r build?" in shown

    approve = ("terminal", "send", "fix", "--enter", "--force", "--client-mutation-id", "yes")
    sent = result(daemon, *approve)
    assert text(daemon, "terminal", "wait", "fix", "settled", "--since", sent["offset"]) == "Done: Clean\n"
    assert result(daemon, *approve) == sent


@pytest.mark.parametrize(
    ("arguments", "status", "note"),
    [
        (["Fail"], 4, "The model is down"),
        (["Quit"], 5, "exited with status 7"),
        (["Hold", "--timeout-ms", 2000], 124, "Timed out"),
    ],
)
def test_the_exit_status_tells_how_a_turn_ended(daemon, agent, arguments, status, note):
    wait(daemon, agent, "settled")
    code, printed, noted = prompt(daemon, *arguments, "--wait")
    assert (code, printed) == (status, "") and note in noted


def test_it_says_when_nothing_was_typed(daemon, agent):
    assert prompt(daemon, "Hold") == (0, "", "")
    status, _, noted = prompt(daemon, "More", "--timeout-ms", 300)
    assert status == 124 and "Nothing was typed" in noted


def test_it_says_when_the_answer_may_be_cut(daemon, tmp_path):
    program = stand_in_agent.install(tmp_path, daemon)
    create(daemon, title="fix", command=f"printf '\\033[?1049h'; {program}")
    wait(daemon, "fix", "text", pattern="^>")
    status, printed, noted = prompt(daemon, "Look", "--wait")
    assert status == 0 and "Done: Look" in printed and "truncated" in noted


def test_a_prompt_and_its_hook_outlast_a_crash(daemon, agent):
    command = [ORCA, "terminal", "prompt", "fix", "Hold on", "--wait"]
    with subprocess.Popen(command, env=daemon.env, stdout=subprocess.PIPE, text=True) as caller:
        try:
            wait(daemon, agent, "text", pattern="thinking")
            pid = daemon.call("terminal.show", terminal=agent)["terminal"]["foregroundPid"]
            daemon.stop(signal.SIGKILL)
            os.kill(pid, signal.SIGUSR1)
            daemon.resume()
            assert caller.communicate(timeout=DEADLINE) == ("Done: Hold on\n", None)
        finally:
            caller.kill()
    assert daemon.call("terminal.read", terminal=agent)["lines"].count("thinking") == 1


def test_a_report_takes_its_terminal_from_the_environment_and_stays_text(daemon, sleeper):
    inside = {"ORCA_TERMINAL": sleeper}
    assert text(daemon, "terminal", "report", "done", "--stdin", env=inside, input="a\x1b[2Jb") == ""
    assert text(daemon, "terminal", "wait", sleeper, "settled") == "a\\x1b[2Jb\n"
    text(daemon, "terminal", "report", "blocked", "--message", "\x1b]0;x\a\u202eok?", env=inside)
    for verb in (["list"], ["show", sleeper], ["explain", sleeper], ["wait", sleeper, "blocked"]):
        shown = text(daemon, "terminal", *verb)
        assert "ok?" in shown and not set(shown) & set("\x1b\a\u202e")


def test_a_report_takes_fields_from_json(daemon, sleeper):
    report = (
        "terminal",
        "report",
        "--terminal",
        sleeper,
        "--field",
        "session=a.id",
        "--field",
        "answer=none",
    )
    text(daemon, *report, input=json.dumps({"a": {"id": "s\ud83d"}, "none": None}))
    assert explain(daemon, sleeper)["session"] == "s?"
    assert "JSON" in failure(daemon, *report, input="{")["message"]
    assert "ORCA_TERMINAL" in failure(daemon, "terminal", "report", "done", status=2)["message"]


def test_a_report_starts_no_daemon_and_a_hook_is_silent(caller):
    report = ("terminal", "report", "done", "--terminal", "fix")
    assert failure(caller, *report)["code"] == "runtime_unavailable"
    done = caller.cli(*report, "--hook")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not caller.home.exists()


def test_a_hook_returns_while_the_daemon_is_down_and_its_report_arrives_later(daemon, sleeper):
    daemon.stop(signal.SIGKILL)
    elsewhere = {"ORCA_HOME": str(daemon.user_home), "ORCA_ENVIRONMENT": "no-such"}
    report = ("terminal", "report", "--hook", "--home", daemon.home, "--terminal", sleeper, "--session", "s1")
    assert text(daemon, *report, env=elsewhere) == ""
    daemon.resume()
    deadline = time.monotonic() + DEADLINE
    while explain(daemon, sleeper)["session"] != "s1":  # no event tells of a session
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    "line",
    [
        "create --hooks -- claude",
        "prompt t Go",
        "report done --terminal t",
        "seen t",
        "explain t",
        "wait t settled",
        "wait t idle --while-running",
        "send t x --client-mutation-id once",
    ],
)
def test_an_old_host_is_never_sent_what_it_would_not_understand(caller, line):
    old = {"status.get": {"capabilities": [SHELL_SELECTION]}, "terminal.show": {"terminal": {"handle": "t"}}}
    with ScriptedHost(old) as host:
        assert failure(caller, "terminal", *line.split(), env=host.env)["code"] == "incompatible_runtime"
    assert set(host.methods) <= set(old)
