"""The screen and its snapshots, judged by xterm.js."""

import json
import os
import random
from pathlib import Path

import pytest

from orca_daemon.screen import OutputFilter, Screen
from orca_daemon.screen.engine.widths import WIDTHS
from scripts.measure_widths import measure
from tests.screen.vocabulary import SETTLE, SGR, WORDS, sequences
from tests.support.programs import missing
from tests.support.xterm import difference, visible

pytestmark = pytest.mark.usefixtures("each_engine")

RECORDINGS = sorted(
    Path(os.environ.get("ORCA_TEST_RECORDINGS", "/nonexistent")).glob("*/alacritty.recording")
)


def play(cols, rows, steps, scrollback=5000):
    screen = Screen(cols, rows, scrollback)
    for step in steps:
        screen.feed(step) if isinstance(step, bytes) else screen.resize(*step)
    return screen


def assert_true(xterm, cols, rows, steps, scrollback=5000):
    expected = xterm.run(cols, rows, *steps, scrollback=scrollback)
    screen = play(cols, rows, steps, scrollback)
    assert screen.visible() == visible(expected, screen.rows), steps
    replayed = xterm.run(screen.cols, screen.rows, screen.snapshot(), scrollback=scrollback)
    assert not difference(replayed, expected), steps


def assert_resumable(xterm, cols, rows, data, cuts, scrollback=5000):
    expected = xterm.run(cols, rows, data, scrollback=scrollback)
    for cut in cuts:
        screen = play(cols, rows, [data[:cut]], scrollback)
        rest = data[cut - screen.pending :]
        resumed = xterm.run(cols, rows, screen.snapshot(), rest, scrollback=scrollback)
        assert not difference(resumed, expected), (data[max(cut - 300, 0) : cut], rest[:300])


def random_case(seed):
    rng = random.Random(seed)
    cols, rows = rng.randint(2, 14), rng.randint(2, 7)
    data = "".join(sequences(rng, cols, rows, rng.randint(5, 70))).encode()
    return rng, cols, rows, data, rng.choice([0, 3, 100, 100])


@pytest.mark.parametrize("path", RECORDINGS or [None], ids=lambda path: path and path.parent.name)
def test_recording(xterm, path):
    path = path or missing("the folder of recordings named by ORCA_TEST_RECORDINGS")
    size = json.loads(path.with_name("size.json").read_text())
    cols, rows = size["columns"], size["screen_lines"]
    data = OutputFilter().feed(path.read_bytes()).data
    unfiltered = xterm.run(cols, rows, path.read_bytes())
    assert not difference(xterm.run(cols, rows, data), unfiltered | {"replies": []})
    assert_true(xterm, cols, rows, [data])
    assert_resumable(xterm, cols, rows, data, random.Random(0).sample(range(len(data)), 3))


def test_random_output_gives_the_same_cells_and_modes(xterm):
    for seed in range(1000):
        _, cols, rows, data, scrollback = random_case(seed)
        assert_true(xterm, cols, rows, [data], scrollback)


def test_a_snapshot_at_any_byte_plus_the_rest_equals_the_unbroken_stream(xterm):
    for seed in range(1000, 1400):
        rng, cols, rows, data, scrollback = random_case(seed)
        assert_resumable(
            xterm, cols, rows, data, [rng.randrange(len(data) + 1) for _ in range(4)], scrollback
        )


def test_a_snapshot_at_every_byte(xterm):
    data = (
        "one\r\n\x1b[31;44mwrapping 漢字漢字e\u0301\u0302x\x1b[3b\x1b]0;t\x1b\\"
        "\x1b7\x1b[?1049h\x1b[2;3r\x1b[?6h"
        "\x1b[4h\x1b(0lqk\x1b[2b\x1b(B\x1bPzz\x1b\\0123456789\x1b[?1049l\x1b[4l!"
    ).encode()
    assert_resumable(xterm, 10, 4, data, range(len(data)))


@pytest.mark.parametrize("opener", ["\x1b]52;c;", "\x1b]2;", "\x1bPq", "\x1b_G", "\x1b[1"])
def test_a_snapshot_inside_an_overlong_sequence(xterm, opener):
    data = f"before{opener}{'1' * 100_000}\x1b\\after".encode()
    screen = play(20, 3, [data[:90_000]])
    assert screen.pending == 0
    resumed = xterm.run(20, 3, screen.snapshot(), data[90_000:])
    assert visible(resumed, 3) == ["beforeafter", "", ""]


def test_changes_of_height(xterm):
    for seed in range(2000, 2300):
        rng, cols, rows, _, scrollback = random_case(seed)
        pieces = sequences(rng, cols, rows, 50)
        steps = []
        for part in pieces[:40], pieces[40:]:
            steps += ["".join([*part, SETTLE]).encode(), (cols, rng.randint(2, 9))]
        assert_true(xterm, cols, rows, steps, scrollback)


def test_reflow(xterm):
    # At each resize xterm.js may take an empty cell before a wide character for the gap of a wrap.
    pieces = [*WORDS, *["\r\n"] * 6, "\t.", "\x1b[H\x1b[2J", *(f"\x1b[{s}m" for s in SGR[:9])]
    for seed in range(500):
        rng = random.Random(seed)
        steps = []
        for _ in range(3):
            ending = rng.choice(["\r\n", "\r\n$ "]) + "\x1b7"
            steps.append("".join([*rng.choices(pieces, k=rng.randint(0, 25)), ending]).encode())
            steps.append((rng.randint(4, 20), rng.randint(2, 8)))
        assert_true(xterm, rng.randint(4, 20), rng.randint(2, 8), steps, scrollback=500)


@pytest.mark.parametrize("size", [(6, 4), (20, 4), (10, 2), (10, 7)])
def test_resizing_under_a_full_screen_program_reflows_only_the_shell(xterm, size):
    program = [b"a long line that wraps twice\r\n$ vi\r\n\x1b[?1049h\x1b[H0123456789abc\x1b[4;2Hlast", size]
    assert_true(xterm, 10, 4, program)
    assert_true(xterm, 10, 4, [*program, b"\x1b[?1049l$ "])


def test_the_line_that_the_cursor_is_on_is_not_reflowed(xterm):
    for size in (5, 4), (30, 4):
        assert_true(xterm, 10, 4, [b"finished line\r\n$ still typing", size])


def test_invalid_utf8(xterm):
    pieces = [
        b"a",
        b"\xff",
        b"\xc3",
        b"\xa9",
        b"\xe6\xbc",
        b"\xa2",
        b"\xed\xa0\x80",
        b"\xf0\x9f",
        b"\xc0\x80",
    ]
    for seed in range(100):
        data = b"".join(random.Random(seed).choices([*pieces, b"\x1b\xff[1m", b"\r\n"], k=30))
        assert_true(xterm, 10, 4, [data + b"."])


def test_a_snapshot_can_leave_out_history(xterm):
    screen = play(10, 3, [b"".join(b"%d\r\n" % n for n in range(20))])
    for scrollback, first in (0, 18), (5, 13), (100, 0):
        rows = xterm.run(10, 3, screen.snapshot(scrollback))["main"]["rows"]
        assert [row["text"] for row in rows] == [*map(str, range(first, 20)), ""]


@pytest.mark.usefixtures("xterm")
def test_every_width_is_the_one_that_xterm_gives():
    assert measure()[0xA0:] == WIDTHS[0xA0:]
