"""Verbs that take several terminals, and the ways to name one."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.cli import create, failure, result, text, wait
from tests.support.daemon import ORCA
from tests.support.rpc import DEADLINE
from tests.support.window import until


def titles(daemon):
    return [terminal["title"] for terminal in daemon.call("terminal.list")["terminals"]]


def test_a_wait_on_several_returns_at_the_first_or_the_last(daemon):
    slow, quick = create(daemon, title="slow", command="read; exit 2"), create(daemon, command="exit 3")
    first = result(daemon, "terminal", "wait", "--terminal", "slow", "--terminal", quick, "--for", "exit")
    assert (first["terminal"], first["exitCode"]) == (quick, 3)
    assert result(daemon, "terminal", "wait", "slow", "--pattern", "")["terminal"] == slow

    late = daemon.cli("terminal", "wait", "slow", quick, "exit", "--all", "--timeout-ms", "100")
    assert (late.returncode, late.stdout) == (1, f"{quick}\t3\n")
    assert "slow: Gave up" in late.stderr

    daemon.call("terminal.send", terminal="slow", enter=True)
    last = result(daemon, "terminal", "wait", "slow", quick, slow, "exit", "--all")
    assert {each["terminal"]: each["exitCode"] for each in last["results"]} == {slow: 2, quick: 3}
    assert last["terminal"] == last["results"][-1]["terminal"]

    # One that has ended without the text does not end the wait.
    create(daemon, title="says", command="sleep 0.5; echo port $((79+1)); cat")
    assert text(daemon, "terminal", "wait", quick, "says", "--pattern", "port 80") == "says\tport 80\n"
    assert (
        "once for each"
        in failure(daemon, "terminal", "wait", "a", "b", "exit", "--since", "5", status=2)["message"]
    )
    assert failure(daemon, "terminal", "wait", quick, "missing", "exit")["code"] == "terminal_not_found"


def test_close_checks_every_name_before_it_closes_any(daemon):
    wait(daemon, create(daemon, title="twin", command="exit"), "exit")
    wait(daemon, create(daemon, title="over", command="exit"), "exit")
    for title in ("twin", "build", "stays"):
        create(daemon, title=title)
    error = failure(daemon, "terminal", "close", "twin", "biuld")
    assert (error["data"], "Did you mean 'build'?" in error["message"]) == ({"nearest": "build"}, True)
    assert "data" not in failure(daemon, "terminal", "close", "nothing like them")
    for line in ("", "stays --ended", "stays --project p"):
        failure(daemon, "terminal", "close", *line.split(), status=2)
    assert len(titles(daemon)) == 5

    closed = result(daemon, "terminal", "close", "twin", "build", "twin")["terminals"]
    assert [terminal["title"] for terminal in closed] == ["twin", "build"]
    assert titles(daemon) == ["twin", "over", "stays"]
    assert len(result(daemon, "terminal", "close", "--ended")["terminals"]) == 2
    assert titles(daemon) == ["stays"]
    assert result(daemon, "terminal", "close", "--ended") == {"terminals": []}


def test_a_dot_is_the_terminal_that_the_command_runs_in_and_none_on_another_host(caller, far):
    create(far, title=".")
    caller.start()
    own, _, _ = (create(caller, title=title) for title in ("me", ".", "b"))

    def run(line):
        return caller.call("terminal.run", terminal=own, command=line)

    assert run(f"{ORCA} terminal rename . renamed")["exitCode"] == 0
    assert titles(caller) == ["renamed", ".", "b"]
    assert (
        json.loads(run(f"{ORCA} terminal wait . --pattern '' --json")["output"])["result"]["terminal"] == own
    )
    for line in (
        f"{ORCA} terminal close . --environment far",
        f"ORCA_ENVIRONMENT=far {ORCA} terminal close .",
    ):
        assert "another host" in run(line)["output"].replace("\n", "")
    assert titles(far) == ["."]

    assert run(f"{ORCA} terminal close . b")["reason"] == "exited"
    assert titles(caller) == ["."]
    text(caller, "terminal", "close", ".")
    assert "runs in" in failure(caller, "terminal", "close", ".")["message"]


def test_events_are_lines_of_json_that_go_on_after_a_restart(daemon):
    handle = create(daemon, title="first")
    follow = {"env": daemon.env, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([ORCA, "events", "--existing"], **follow) as every,
        subprocess.Popen([ORCA, "events", "first", "--existing", "--json"], **follow) as one,
    ):

        def hear(kind, title):
            events = map(json.loads, every.stdout)
            assert any((event["kind"], event["terminal"]["title"]) == (kind, title) for event in events)

        try:
            hear("existing", "first")
            assert json.loads(one.stdout.readline())["result"]["kind"] == "existing"
            create(daemon, title="a\n\x1b[2Jb")
            hear("created", "a\n\x1b[2Jb")
            daemon.restart(signal.SIGKILL)
            daemon.call("terminal.rename", terminal=handle, title="second")
            hear("updated", "second")
            daemon.call("terminal.close", terminal=handle)
            hear("removed", "second")
            rest = [json.loads(line)["result"] for line in one.stdout]
            assert (one.wait(), rest[-1]["kind"]) == (0, "removed")
            assert {event["terminal"]["handle"] for event in rest} == {handle}
            every.send_signal(signal.SIGINT)
            assert every.wait(DEADLINE) == 130
        finally:
            every.kill()
            one.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes a thread's id for a signal")
@pytest.mark.parametrize("verb", ["events --existing", "terminal tail a", "terminal wait a b exit"])
def test_an_interrupt_that_the_kernel_gives_to_any_thread_ends_the_command(daemon, verb):
    for title in "ab":
        create(daemon, title=title)
    with subprocess.Popen([ORCA, *verb.split()], env=daemon.env, stdout=subprocess.DEVNULL) as command:
        try:
            process = psutil.Process(command.pid)
            until(lambda: process.num_threads() > 1 and not process.cpu_percent(0.5))
            # Linux prefers the thread whose id is given, as after Ctrl-Z it prefers the first that wakes.
            os.kill(process.threads()[-1].id, signal.SIGINT)
            assert command.wait(DEADLINE) == 130
        finally:
            command.kill()
