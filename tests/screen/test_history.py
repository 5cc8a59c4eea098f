"""The history through resizes and copies."""

import random

import pytest

from orca_daemon.screen import Screen
from orca_daemon.screen.engine.resize import MAX_SURPLUS

pytestmark = pytest.mark.usefixtures("each_engine")


def filled(count, length, cols=200, rows=40, scrollback=5000):
    lines = [f"{n:05}".ljust(length, "x") for n in range(count)]
    screen = Screen(cols, rows, scrollback)
    screen.feed("".join(f"{line}\r\n" for line in lines).encode())
    return screen, lines


def seen_by_a_viewer(screen):
    viewer = Screen(screen.cols, screen.rows, 100_000)
    viewer.feed(screen.snapshot().encode())
    return viewer.read(None, None).lines


@pytest.mark.parametrize("scrollback", [300, 500])
def test_narrowing_loses_no_line(scrollback):
    screen, lines = filled(339, 195, scrollback=scrollback)
    for cols in 45, 200:
        screen.resize(cols, 40)
        assert screen.read(None, None)[::2] == (lines, False)
        assert seen_by_a_viewer(screen) == lines


def test_resizing_leaves_older_rows_untouched():
    screen, _ = filled(3000, 195)
    history = screen._emulator.main.history.items
    older, rng = list(history)[:2800], random.Random(0)
    for _ in range(90):
        screen.resize(rng.randint(20, 250), rng.randint(10, 60))
    assert list(map(id, history))[:2800] == list(map(id, older))


def test_endless_resizing_keeps_the_history_bounded():
    screen = Screen(200, 40, 600)
    for _ in range(80):
        screen.resize(200, 40)
        screen.feed((b"x" * 195 + b"\r\n") * 40)
        screen.resize(10, 1)
        screen.resize(10, 40)
        assert screen.history_rows <= 600 + MAX_SURPLUS


def test_a_copy_keeps_its_state_while_the_screen_goes_on():
    screen, _ = filled(100, 30, cols=20, rows=5, scrollback=50)
    screen.feed(b"\x1b[31mred\x1b[1mbold")
    copy, before = screen.copy(), screen.checkpoint()
    screen.feed(b"\r\x1b[32mover\x1b[2A\x1b[J" + b"more\r\n" * 100 + b"\x1b]2;title\a\x1b[?2004h\x1bH")
    screen.resize(7, 9)
    assert copy.checkpoint() == before
