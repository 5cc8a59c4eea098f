"""`orca attach` in a live window: the picker, switching, and word of other terminals."""

import signal
import sys

import pytest

from tests.support.cli import Console, create, failure, wait
from tests.support.daemon import ORCA
from tests.support.window import Window, until

# It keeps every byte that it gets.
RECORDER = """
import os, sys, tty
tty.setraw(0)
with open(sys.argv[1], "wb", 0) as file:
    os.write(1, sys.argv[2].encode())
    while True:
        file.write(os.read(0, 4096))
"""


class Recorder:
    def __init__(self, daemon, title, modes=""):
        self._file = daemon.user_home / title
        argv = [sys.executable, "-c", RECORDER, str(self._file), f"{modes}I am {title.upper()}"]
        self.handle = create(daemon, title=title, argv=argv, exitWithCommand=True)
        wait(daemon, self.handle, "text", pattern=f"I am {title.upper()}")

    def got(self, end):
        until(lambda: self._file.read_bytes().endswith(end))
        return self._file.read_bytes()


def block(daemon, title, message="Deploy?"):
    daemon.call("terminal.report", terminal=title, state="blocked", reason="question", message=message)


def titles(daemon):
    return [terminal["title"] for terminal in daemon.call("terminal.list")["terminals"]]


def test_the_picker_is_live_filters_creates_and_goes_back(desk, daemon):
    api, _ = Recorder(daemon, "api"), Recorder(daemon, "web")
    with Window(desk, daemon, "attach") as window:
        assert window.shows("api").startswith(">")
        block(daemon, "web")
        window.shows("Deploy?")
        assert "Deploy?" in window.screen()[2]
        assert window.shows("api").startswith(">")
        window.type("w")
        window.shows("Attach to: w")
        window.type("\x7fapi\rtyped ahead")
        window.shows("I am API")
        before = window.screen()
        window.type("\x1el")
        window.shows("Attach to:")
        window.press("Escape")
        until(lambda: window.screen() == before)
        window.type("!\x1elfresh\recho $((6*7))x\r")
        window.shows("42x")
        assert api.got(b"!") == b"typed ahead!"
        assert titles(daemon) == ["api", "web", "fresh"]
        window.type("\x1d")
        window.shows("LEFT 0")


def test_leaving_the_picker_leaves_the_window_and_creates_nothing(desk, daemon):
    with Window(desk, daemon, "attach") as window:
        window.shows("New terminal")
        window.press("C-c")
        window.shows("LEFT 0")
        assert window.screen()[:3] == ["OWN", "", "LEFT 0"]
    assert titles(daemon) == []
    assert "needs a terminal" in failure(daemon, "attach", "new", "--create")["message"]


def test_a_new_name_is_offered_and_a_slip_is_pointed_out(daemon):
    create(daemon, title="backend")
    with Console(daemon, "attach", "bakend") as console:
        console.expect(rb"Did you mean backend\?.*\[y/N\]")
        console.type(b"\r")
        assert console.finish() == 1
    with Console(daemon, "attach", "docs", size=(77, 21)) as console:
        console.expect(rb"\[Y/n\]")
        console.type(b"\rstty size; exit\r")
        console.expect(b"21 77")
        assert console.finish() == 0
    assert titles(daemon) == ["backend", "docs"]


@pytest.mark.parametrize("modes", ["", "\x1b[>31u", "\x1b[>4;2m"])
def test_keys_around_a_switch_go_to_the_right_terminal(desk, daemon, modes):
    first, second = Recorder(daemon, "first", modes + "\x1b[?2004h"), Recorder(daemon, "second")
    with Window(desk, daemon, "attach", "first", env={"ORCA_SWITCH_KEY": "C-b"}) as window:
        window.shows("I am FIRST")
        desk.call("terminal.send", terminal=window.handle, paste="n")
        # All of these are encoded for the first program, before the window can hear of the switch.
        window.press("C-b", "n", "x", "C-a", "Up", "Enter")
        window.shows("I am SECOND")
        assert second.got(b"\r") == b"x\x01\x1b[A\r"
        window.type("1\x02p2\x02n3\x02n\x1b[200~\x02n\x1b[201~\x02\x024\x1d")
        window.shows("LEFT 0")
    assert first.got(b"4") == b"\x1b[200~n\x1b[201~2\x1b[200~\x02n\x1b[201~\x024"
    assert second.got(b"3").endswith(b"\r13")
    until(lambda: {(t["cols"], t["rows"]) for t in daemon.call("terminal.list")["terminals"]} == {(120, 40)})


def test_another_terminal_that_becomes_blocked_is_announced_and_the_screen_is_untouched(desk, daemon):
    here = Recorder(daemon, "here", "\x1b]2;editing\a")
    Recorder(daemon, "idle")
    agent = Recorder(daemon, "agent")
    with Window(desk, daemon, "attach", "here") as window:
        window.shows("I am HERE")
        before = window.screen()
        window.type("\x1ea")
        window.title_has("no other terminal needs attention")
        block(daemon, "agent", "Run make?")
        window.title_has("[agent is blocked] editing")
        assert "Run make?" in until(lambda: window.facts()["notification"])
        assert window.screen() == before
        window.type("h\x1eay")
        assert (here.got(b"h"), agent.got(b"y")) == (b"h", b"y")
        until(lambda: window.facts()["programTitle"] is None)


def test_the_released_verb_takes_no_key_but_its_own(daemon):
    only = Recorder(daemon, "only")
    with Console(daemon, "terminal", "attach", "only") as console:
        console.expect(b"I am ONLY")
        console.type(b"\x1en\x1e")
        assert only.got(b"n\x1e") == b"\x1en\x1e"
    assert "same" in failure(daemon, "attach", "--detach-key", "C-^", status=2)["message"]
    assert "ORCA_SWITCH_KEY" in failure(daemon, "attach", env={"ORCA_SWITCH_KEY": "F1"}, status=2)["message"]


def test_a_switch_that_fails_types_nowhere_and_a_stuck_daemon_does_not_hold_the_caller(desk, daemon):
    first, _ = Recorder(daemon, "first"), Recorder(daemon, "second")
    with Window(desk, daemon, "attach", "first") as window:
        window.shows("I am FIRST")
        daemon.stop()
        window.shows("Reconnecting")
        window.type("\x1enlost")
        window.title_has("daemon")
        daemon.resume()
        until(lambda: "Reconnecting" not in window.screen()[0])
        window.type("kept")
        assert first.got(b"kept") == b"kept"
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            window.type("\x1en\x1d")
            window.shows("LEFT 0")
            window.shows("4 bytes")
        finally:
            daemon.process.send_signal(signal.SIGCONT)


def test_no_terminal_is_shown_in_itself_directly_or_through_another(daemon):
    def type_in(title, text):
        daemon.call("terminal.send", terminal=title, text=text)

    def screen(title):
        return "\n".join(daemon.call("terminal.read", terminal=title, screen=True)["lines"])

    for title in "ping", "pong":
        create(daemon, title=title, env={"ORCA_HOME": str(daemon.home)}, cols=200)
    type_in("ping", f"{ORCA} attach ping; {ORCA} attach\r")
    until(lambda: "New terminal" in screen("ping"))
    assert "pong" in screen("ping") and "ping" not in screen("ping")
    type_in("ping", "\r")
    type_in("pong", "echo hello$((1))\r")
    until(lambda: "hello1" in screen("ping"))
    type_in("pong", f"{ORCA} attach ping; echo status$?\r")
    until(lambda: "round for ever" in screen("pong") + screen("ping"))
    for title in "ping", "pong":
        wait(daemon, title, "idle", idleMs=300)
