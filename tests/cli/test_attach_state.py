"""The caller's window gets all of a terminal's state, and is left as it was."""

import itertools
import shlex
import signal
import subprocess
import sys

import pytest

from orca_cli.console.framing import Framing
from orca_cli.console.ledger import Ledger
from orca_cli.console.questions import AT_START, Questions
from orca_daemon.screen.palette import CURSOR, FOREGROUND
from tests.support.cli import Console, create, wait
from tests.support.daemon import ORCA
from tests.support.programs import need
from tests.support.window import Window, settings_of, until
from tests.support.xterm import Xterm, difference


def osc(*bodies):
    return "".join(f"\x1b]{body}\x1b\\" for body in bodies)


# What only a real window acts on. The daemon's screen keeps these, and does not emulate them.
KEPT = [
    *("\x1b[?5h", "\x1b[?2031h", "\x1b[>1;2m", "\x1b[>1s"),
    *map(osc, ["4;3;red", "17;#010203", "21;selection_background=#040506", "22;wait", "22;>crosshair"]),
    *map(osc, ["9;4;1;40", "7501;state=working", "7501;state=idle:id=a/b", "1337;SetUserVar=job=eA=="]),
    *map(osc, ["7;file://far/tmp", "1;icon"]),
]
EVERYTHING = (
    osc("2;below")
    + "\x1b[22;2t\x1b[3g\x1b[4G\x1bH\x1b[>3u\x1b[?1049h\x1b[>5u\x1b[>4;2m\x1b[3g\x1b[7G\x1bH"
    + osc("2;theirs", "4;1;#111111;200;#222222", "10;#333333;#444444;#555555")
    + "".join(KEPT)
    + "\x1b[?1;12;45;1003;1006;1004;2004h\x1b[?7;25l\x1b[4;20h\x1b=\x1b[3 q\x1b[3;9r\x1b[?6hMESSY"
    + '\x1b)0\x1b*A\x1b+K\x0e\x1b[1;41m\x1b[1"q'
    + osc("8;;http://x")
)
# As a person's rc file leaves a window.
OWN = osc("0;mine", "4;1;#aa0000;2;#00aa00", "11;#000033") + "\x1b[?12;2004h"
PLAYER = """
import os, sys, tty
tty.setraw(0)
for step in sys.argv[1:]:
    os.write(1, step.encode())
    while os.read(0, 1) != b"!":
        pass
"""


def player(daemon, *steps, **params):
    """A terminal that prints its first step, and another for each `!`."""
    argv = [sys.executable, "-c", PLAYER, *steps]
    return create(daemon, argv=argv, exitWithCommand=True, cols=90, rows=20, **params)


def comparable(settings):
    """Leave out what says no more than a default does."""
    usual = {"\x1b[?5l", "\x1b[?2031l", "\x1b[?1005l", "\x1b[?1015l", "\x1b[?9001l", "\x1b[>0s"}
    usual |= {osc("1337;SetUserVar=job=")}
    # A shell tells the window its folder, and the icon's name waits on a stack that the daemon lacks.
    window = {one for one in settings["window"] - usual if not one.startswith(("\x1b]7;", "\x1b]1;"))}
    return settings | {"window": window}


@pytest.mark.parametrize(
    ("when", "ending"),
    [
        ("before", "detach"),
        ("during", "exit"),
        ("before", "signal"),
        ("during", "lost"),
        ("before", "switch"),
    ],
)
def test_the_window_gets_everything_and_is_left_as_it_was(desk, daemon, when, ending):
    handle = player(daemon, *["READY"] * (when == "during"), EVERYTHING)
    plain = player(daemon, "PLAIN")
    wait(daemon, handle, "text", pattern="READY|MESSY")
    with Window(desk, daemon, "attach", handle, before=OWN) as window:
        if when == "during":
            window.shows("READY")
            window.type("!")
        window.shows("MESSY")
        theirs, own = settings_of(daemon, handle), window.own_settings
        assert theirs["window"] >= set(KEPT)
        expected = comparable(theirs) | {"palette": own["palette"] | theirs["palette"]}
        until(lambda: window.settings()["pen"] == theirs["pen"])
        assert comparable(window.settings()) == expected
        assert window.settings()["window"] >= set(KEPT)

        if ending == "switch":
            window.type("\x1en")
            window.title_has(f"[{plain}]")  # for a while, from just after the screen is drawn
            window.shows("PLAIN")
            theirs = comparable(settings_of(daemon, plain))
            usual = {3: "cdcd00", 200: "ff00d7", FOREGROUND: "ffffff", CURSOR: "ffffff"}
            mine = {"palette": own["palette"] | usual, "title": "mine"}
            until(lambda: window.facts()["programTitle"] == "mine")
            assert comparable(window.settings()) | {"mode": 0} == theirs | mine | {"mode": 0}
        elif ending == "lost":
            daemon.stop(signal.SIGKILL)
            window.shows("Reconnecting")
        if ending == "signal":
            (attached,) = desk.running("attach")
            attached.terminate()
        else:
            window.type("!" if ending == "exit" else "\x1d")
        assert window.shows("LEFT") == ("LEFT 143" if ending == "signal" else "LEFT 0")
        assert comparable(window.settings()) == comparable(own)
        assert osc("7;file://far/tmp") not in window.settings()["window"]
        window.type("clean\r")  # no answer of the window's is left over as input
        until(lambda: window.screen().count("clean") == 2)


def test_a_programs_own_resets_and_title_stack_do_not_cost_the_window_its_own(desk, daemon):
    steps = osc("2;one") + "\x1b[22;0t" + osc("2;two") + "READY", "\x1b[23;0t" * 3
    handle = player(daemon, *steps, "\x1bc" + osc("104", "111") + "\x1b[22;0t" + osc("2;three"))
    wait(daemon, handle, "text", pattern="READY")
    with Window(desk, daemon, "terminal", "attach", handle, before=OWN + "\x1b[>1u") as window:
        for title in "two", "one":
            window.title_has(title)
            window.type("!")
        window.title_has("three")
        window.type("\x1d")
        window.shows("LEFT 0")
        assert comparable(window.settings()) == comparable(window.own_settings)


def test_tmux_as_the_window(daemon, tmp_path):
    handle = player(daemon, EVERYTHING)
    wait(daemon, handle, "text", pattern="MESSY")
    flags = (
        "alternate_on cursor_flag insert_flag keypad_cursor_flag keypad_flag mouse_any_flag mouse_sgr_flag"
    )
    names = f"{flags} origin_flag wrap_flag pane_title pane_tabs pane_bg scroll_region_upper".split()

    def tmux(*arguments):
        command = [need("tmux"), "-f", "/dev/null", "-S", tmp_path / "tmux", *arguments]
        return subprocess.run(command, env=daemon.env, capture_output=True, text=True, check=True).stdout

    def state(once_shown):
        until(lambda: once_shown in tmux("capture-pane", "-p"))
        values = tmux("display", "-p", "|".join(f"#{{{name}}}" for name in names)).strip().split("|")
        # A tab stop in the first column stops nothing.
        return {name: value.removeprefix("0,") for name, value in zip(names, values, strict=True)}

    script = f"printf %s {shlex.quote(osc('2;mine'))}OWN; read go; {ORCA} attach {handle}; echo LEFT; cat -v"
    tmux("new", "-d", "-x", "90", "-y", "20", "sh", "-c", script)
    try:
        before = state("OWN")
        tmux("send", "Enter")
        until(lambda: state("MESSY")["insert_flag"] == "1")
        during = state("MESSY")
        assert [name for name in names if during[name] == before[name]] == []
        tmux("send", "C-]")
        assert state("LEFT") == before
        assert "^[" not in tmux("capture-pane", "-p")
    finally:
        tmux("kill-server")


@pytest.mark.parametrize("verb", ["attach", "tail", "snapshot"])
def test_a_window_that_answers_nothing_gets_its_defaults_back(daemon, verb):
    handle = player(daemon, EVERYTHING.replace("\x1b[?1049h", ""))
    wait(daemon, handle, "text", pattern="MESSY")
    with Console(daemon, "terminal", verb, handle, size=(90, 20)) as console:
        console.expect(b"http://x")
        if verb != "snapshot":
            console.process.terminate()
        console.finish()
    after = console.seen.rpartition(b"http://x")[2].decode()
    for body in "104;1", "104;200", "104;3", "110", "111", "112", "117", "9;4;0", "7501;state=clear", "22;":
        assert osc(body) in after
    xterm = Xterm()
    probe = "\x1b[H\x1b[2J\x1b[3J\x1b7a\tb\tq\x0eq\x1bnq#\x0f" + "x" * 150 + "\r\n" * 40 + "end"
    used, fresh = (xterm.run(90, 20, before, probe) | {"replies": []} for before in (console.seen, b""))
    xterm.close()
    assert difference(used, fresh) is None


def test_however_output_is_split_the_same_is_written_and_undone():
    data = (EVERYTHING + "é漢\u009b?1005h\x1b]2;bell\a").encode()

    def through(pieces):
        ledger = Ledger(Questions(), b"")
        return b"".join(map(ledger.feed, pieces)), ledger.undo(80)

    whole = through([data])
    assert through(bytes([byte]) for byte in data) == whole
    assert all(through([data[:cut], data[cut:]]) == whole for cut in range(len(data)))


def test_nothing_of_ours_may_go_inside_a_long_string():
    framing = Framing()
    for start, end in [(b"\x1bPq", b"\x1b\\"), (b"\x1b]52;c;", b"\a"), (b"\x1b_G", b"\x18")]:
        pieces = [start + b"A" * 20000, b"B", end[:-1], end[-1:]]
        seen = [(framing.feed(piece), framing.in_string) for piece in pieces]
        assert b"".join(data for data, _ in seen) == b"".join(pieces)
        assert [inside for _, inside in seen] == [True, True, True, False]


def test_only_what_the_resets_missed_is_set_again():
    questions = Questions()
    questions.ask([*AT_START, b"\x1b]11;?\x1b\\", b"\x1b]4;1;?\x1b\\"])
    same = [b"\x1b]11;rgb:0000/0000/0000\a", b"\x1b[?7;1$y", b"\x1b[?2027;0$y"]
    first = [b"\x1b]4;1;rgb:aaaa/0000/0000\x1b\\", b"\x1bP1$r5 q\x1b\\", b"\x1b[?1007;1$y", b"\x1b[0n"]
    second = [b"\x1b]4;1;rgb:cdcd/0000/0000\x1b\\", b"\x1bP1$r2 q\x1b\\", b"\x1b[?1007;2$y", b"\x1b[0n"]
    assert all(map(questions.take, itertools.chain(same, first)))
    assert not any(map(questions.take, [b"\x1b[A", b"\x1b[0n", b"\x1b]10;rgb:0/0/0\a"]))
    assert b"2027" not in questions.ask_again()
    assert all(map(questions.take, itertools.chain(same, second)))
    assert questions.corrections() == first[0] + b"\x1b[5 q\x1b[?1007h"
