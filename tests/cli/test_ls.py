"""`orca ls`: its order and layout with made-up terminals, and then the real command."""

import re
import signal
import subprocess
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcswidth

from orca_cli import overview
from tests.support.cli import Console, create, failure, result, text, wait
from tests.support.daemon import ORCA
from tests.support.window import until


def ago(seconds):
    return (datetime.now(UTC) - timedelta(seconds=seconds)).isoformat()


def terminal(title, state=None, age=0, message=None, name="claude", **fields):
    program = state and {"name": name, "state": state, "reason": None, "message": message, "since": ago(age)}
    return {
        **dict.fromkeys(("exitCode", "signal", "exitedAt", "lastOutputAt", "notification")),
        "handle": "term_0123456789ab",
        "title": title,
        "status": "running",
        "activity": "attention" if state in ("blocked", "error", "done") else "idle",
        "shell": "bash",
        "cwd": "/home/me/src",
        "createdAt": ago(age),
        "program": program,
        **fields,
    }


def test_the_most_urgent_come_first_and_then_whoever_has_waited_longest():
    expected = [
        terminal("blocked long", "blocked", 90),
        terminal("blocked", "blocked", 5),
        terminal("error", "error", 500),
        terminal("crashed", age=60, status="exited", failed=True),
        terminal("failed at its prompt", age=30, failed=True),
        terminal("done", "done", 900),
        terminal("bell", activity="attention"),
        terminal("working", "working"),
        terminal("of a later release", "dreaming"),
        terminal("shell"),
        terminal("gone", status="exited", activity="attention"),
    ]
    assert overview.ordered(expected[::-1]) == expected


def test_a_row_has_the_age_the_last_status_and_the_folder():
    last = {"startedAt": ago(7300), "durationMs": 7000_000, "exitCode": 2}
    killed = {"status": "exited", "signal": "SIGKILL", "exitedAt": ago(3 * 86400), "cwd": "/home/meg"}
    old = terminal("old", age=-50, environment="far")
    del old["program"]
    terminals = [terminal("a", lastCommand=last), terminal(None, **killed), old]
    assert [row.split() for row in overview.Table(terminals, 80, home="/home/me").rows] == [
        ["a", "bash", "prompt", "5m", "2", "~/src"],
        ["term_0123456789ab", "bash", "exited", "3d", "KILL", "/home/meg"],
        ["far:old", "bash", "unknown", "0s", "-", "/home/me/src"],
    ]


def test_in_80_columns_long_values_cost_neither_a_column_nor_the_question():
    question = "May I remove the build folder and everything in it?"
    long = terminal("t" * 99, "blocked", message=question, name="p" * 99, cwd="/x" * 99 + "/api")
    heading, row, below = overview.Table([long], 80).lines()
    assert heading.split()[:6] == ["TITLE", "PROGRAM", "STATE", "FOR", "LAST", "FOLDER"]
    assert re.fullmatch(r"! t{16,}…  p+…  blocked  \d+s +- +…[/x]+/api", row)
    assert below.strip() == question


PIECES = [
    "a",
    " ",
    "漢字",
    "한",
    "\u1112\u1161\u11ab",
    "✳",
    "❤️",
    "👩‍💻",
    "e\u0301",
    "\x1b[2J",
    "\r\n",
    "\x9b",
    "\u202e",
]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(AWKWARD, AWKWARD), min_size=1, max_size=3), st.integers(5, 130))
def test_any_text_fits_the_window_and_stays_text(texts, width):
    terminals = [terminal(a, "blocked", message=b, name=b, cwd=a) for a, b in texts]
    table = overview.Table(terminals, width)
    for line in table.lines() + table.rows:
        assert 0 <= wcswidth(line) <= width
        assert not re.search("[\x00-\x1f\x7f-\x9f\u202e]", line)
    if width >= 80:
        assert len({wcswidth(row.partition("blocked")[0]) for row in table.rows}) == 1


def titles(listing):
    return [terminal["title"] for terminal in listing["terminals"]]


def test_ls_sorts_filters_and_has_colour_only_where_it_is_wanted(daemon):
    wait(daemon, create(daemon, title="shell", cwd=str(daemon.user_home)), "prompt")
    wait(daemon, create(daemon, title="gone", command="exit 3"), "exit")
    assert re.search(r"\n! gone +bash +exited +\d+s +3 .* failed\n  shell ", text(daemon, "ls"))
    assert titles(result(daemon, "ls", "--state", "attention")) == ["gone"]
    text(daemon, "terminal", "seen", "gone")
    wait(daemon, create(daemon, title="asks", command="echo go$?; cat"), "text", pattern="go0", since=0)
    asks = partial(daemon.call, "terminal.show", terminal="asks")
    until(lambda: (asks()["terminal"]["program"] or {}).get("name") == "cat")
    daemon.call("terminal.report", terminal="asks", state="blocked", reason="question", message="Ship 漢字?")

    listing = text(daemon, "ls")
    assert re.search(
        r"\n! asks +cat +blocked .*question: Ship 漢字\?\n  shell +bash +prompt .* ~\n", listing, re.S
    )
    assert re.search(r"\n  gone +bash +exited +\d+s +3 ", listing)
    assert "\x1b" not in listing
    assert titles(result(daemon, "ls")) == ["asks", "shell", "gone"]
    assert titles(result(daemon, "ls", "--state", "Exited, attention")) == ["asks", "gone"]
    assert text(daemon, "ls", "--state", "error") == ""
    assert "Did you mean blocked?" in failure(daemon, "ls", "--state", "bloked", status=2)["message"]
    for env, coloured in (({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)):
        with Console(daemon, "ls", size=(40, 10), env=env) as console:
            assert console.finish() == 0
        assert (b"\x1b[1;33mblocked" in console.seen, b"\x1b" in console.seen) == (coloured, coloured)
        assert max(map(wcswidth, re.sub("\x1b.*?m", "", console.seen.decode()).splitlines())) <= 40


@pytest.mark.parametrize("fault", ["refuses", "hangs"])
def test_ls_spans_environments_and_one_that_is_down_holds_nothing_back(caller, far, cable, fault):
    create(caller.start(), title="here")
    create(far, title="there")
    patient = ["ls", "--all", "--timeout-ms", "600000"]
    both = result(caller, *patient)
    assert {(t["environment"], t["title"]) for t in both["terminals"]} == {(None, "here"), ("far", "there")}
    assert "far:there" in text(caller, *patient)

    if fault == "refuses":
        cable.unplug()
    else:
        far.process.send_signal(signal.SIGSTOP)
    try:
        with subprocess.Popen([ORCA, *patient], env=caller.env, stdout=subprocess.PIPE, text=True) as ls:
            assert [ls.stdout.readline().split()[0] for _ in range(2)] == ["TITLE", "here"]
            assert fault == "refuses" or ls.poll() is None
            ls.kill()
        rest = result(caller, "ls", "--all", "--timeout-ms", "300")
    finally:
        far.process.send_signal(signal.SIGCONT)
    assert titles(rest) == ["here"]
    assert [(host["environment"], host["code"]) for host in rest["unreachable"]] == [
        ("far", "runtime_unavailable")
    ]
