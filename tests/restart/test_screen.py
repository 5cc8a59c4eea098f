"""Making way for the next program: the text stays, and the settings go."""

import random

import pytest

from orca_daemon.screen import Screen
from orca_daemon.screen.engines import ENGINES
from tests.support.xterm import Xterm, difference

SETTINGS = [
    *(f"\x1b[?{mode}h" for mode in (1, 6, 12, 45, 66, 1000, 1003, 1004, 1006, 2004, 2026)),
    *("\x1b[?7l", "\x1b[?25l", "\x1b[4h", "\x1b[20h", "\x1b[2;4r", "\x1b[3g", "\x1b[5 q", "\x1b[1;41m"),
    *("\x1b[>1u", "\x1b[>4;2m", "\x1b(0", "\x1b)0\x0e", "\x1b7", "\x1b[3;3H", '\x1b[1"q'),
    *("\x1b]2;title\a", "\x1b]11;#123456\a", "\x1b]4;1;#654321\a", "\x1b]8;;http://a\a", "\x1b]9;4;3\a"),
    "\x1b]7;file:///old\a",
]
CUT_SHORT = ["", "\x1b", "\x1b[3", "\x1b]2;half", "\x1bP1"]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("alternate", [False, True])
@pytest.mark.parametrize("count", [0, 2, 5, 9])
def test_each_line_stays_once_and_no_blank_one_joins_them(engine, alternate, count):
    screen, text = Screen(20, 5, engine=engine), [f"line {number}" for number in range(count)]
    screen.feed("\r\n".join(text).encode())
    if alternate:
        screen.feed(b"\x1b[?1049h\x1b[2;1Hfull\x1b[3;1Hscreen")
    screen.make_way()
    assert not any(screen.visible())
    screen.feed(b"\x1b[H\x1b[2Jnew\r\n")
    expected = [*text, *["full", "screen"] * alternate, "new"]
    assert screen.read(None, None).lines == screen.read(0, None).lines == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_whatever_a_program_left_set_is_undone_here_and_for_a_viewer(engine):
    xterm = Xterm()
    try:
        for seed in range(40):
            pick = random.Random(seed)
            left = ["old\r\n", *pick.sample(SETTINGS, 12)]
            left += ["\x1b[?1049h", *pick.sample(SETTINGS, 12)] * (seed % 2)
            output = "".join([*left, pick.choice(CUT_SHORT)]).encode()
            screen, fresh = Screen(20, 5, engine=engine), Screen(20, 5, engine=engine)
            screen.feed(output)
            output += screen.make_way() + (new := b"a\tq\r\n" * 3)
            for either in (screen, fresh):
                either.feed(new)
            assert (screen.snapshot(0), screen.cwd, screen.progress_active) == (
                fresh.snapshot(0),
                None,
                False,
            )
            viewer, late = xterm.run(20, 5, output.decode()), xterm.run(20, 5, screen.snapshot())
            assert difference(viewer, late) is None, seed
    finally:
        xterm.close()
