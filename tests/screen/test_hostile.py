"""Output made to be expensive. The ceilings are far above the cost, and far below an unbounded one."""

import itertools
import time
import tracemalloc

import pytest

from orca_daemon.screen import OutputFilter, Screen

pytestmark = pytest.mark.usefixtures("each_engine")

HUGE = 2147483647
BURSTS = [
    *(f"{start}\x1b[1;499r\x1b[500H" + "x\n" * 500 for start in ("", "\x1b[2J", "\x1b[?47h")),
    *["\x1b[H\n", "\x1b[A\n", "\x1b[2J\x1b[499H\n", "\x1b[1;1000Hxx\r\x1b[K", "\x1b[499;1000Hxx\r\x1b[K"],
    *(f"x\x1b[{HUGE}{final}" for final in [*"@ABCDEFGILMPSTXZ`abde", " @", " A", "'}", "'~"]),
    *[f"漢\x1b[{HUGE}b", "e" + "\u0301" * 40 + f"\x1b[{HUGE}b", f"\x1b[4hx\x1b[{HUGE}b", "\x1b#8", "\x1bc"],
    *[
        "\x1b#8\x1b[500H\n",
        "\x1b[2J",
        "\x1b[H\x1b[B\x1b[J",
        "\x1b[500H\x1b[1J",
        '\x1b[1"qx\x1b[?2J',
        "\x1b[3J",
    ],
    *[
        "\x1b[?47h\x1b[?47l",
        "\x1b[?" + "47;" * 31 + "h",
        "\n",
        "\x1bM",
        "\x1b[3g\r\t",
        "\u0301",
        "\x1b[H\x1b[M",
    ],
    *[f"\x1b[?2026h\x1b[H{n}\x1b[?2026l" + "\x1b[?2026h\x1b[H-\x1b[?2026l" for n in ("+", "\x1b[K\n")],
    *["\x1b[500;1000H\n\x1b[A", "\x1b[1;499r\x1b[500H\n", "\x1b[1;499r\x1b[500Hx\r\x1b[K"],
]


def slowest_slice(screen, burst):
    data = (burst.encode() * 4096)[:4096]
    costs = []
    for start in range(0, len(data), 1024):
        started = time.process_time()
        screen.feed(data[start : start + 1024])
        costs.append(time.process_time() - started)
    return max(costs)


def crowded(cols, rows):
    """A screen that is all one styled, wrapped line, with a listener."""
    screen = Screen(cols, rows)
    screen.on_line = lambda number, text: None
    screen.feed(b"\x1b[31m" + b"x" * cols * (rows + 50))
    return screen


@pytest.mark.parametrize("size", [(1000, 500), (2, 500)])
def test_no_short_output_takes_long(size):
    for burst in BURSTS:
        assert slowest_slice(crowded(*size), burst) < 1, burst


def test_repainting_the_top_of_a_full_screen_does_not_take_long():
    screen = Screen(1000, 500)
    screen.on_line = lambda number, text: None
    screen.feed((b"x" * 1000 + b"\r\n") * 499)
    assert slowest_slice(screen, "".join(f"\x1b[?2026h\x1b[H{n}\x1b[?2026l" for n in "ab")) < 1


def endless(opener, body):
    return lambda n: body * 4096 if n else opener


FLOODS = {
    "osc": endless("\x1b]0;", "a"),
    "colour query": endless("\x1b]4;1;?", ";"),
    "dcs": endless("\x1bP$q", "é"),
    "parameters": endless("\x1b[", "1;"),
    "controls in a sequence": endless("\x1b[", "\0"),
    "marks": endless("e", "\u0301"),
    "titles": lambda n: f"\x1b]2;{n}{'t' * 4000}\a\x1b[22t",
    "links": lambda n: f"\x1b]8;;{n}{'u' * 4000}\ax\r",
    "keyboard stack": endless("", "\x1b[>1u"),
    "one line": endless("", "x"),
}


@pytest.mark.parametrize("name", FLOODS)
def test_memory_stops_growing(name):
    screen, scanner = Screen(500, 5, 10), OutputFilter()
    tracemalloc.start()
    try:
        fed, pieces = 0, map(FLOODS[name], itertools.count())
        while fed < (6_000_000 if name in ("links", "one line") else 400_000):
            data = next(pieces).encode()
            screen.feed(scanner.feed(data).data)
            fed += len(data)
            assert screen.pending <= 65536
            assert len(scanner.state) <= 2048
        assert tracemalloc.get_traced_memory()[0] < fed / 2
    finally:
        tracemalloc.stop()
    screen.feed(scanner.feed(b"\x18\x1bcalive").data)
    assert screen.visible()[0] == "alive"


def test_heavy_rows_shorten_the_history():
    screen = Screen(1000, 2, 500)
    row = "".join(f"\x1b[58;5;{n % 250}mx" for n in range(1000)).encode()
    for _ in range(150):
        screen.feed(row)
    assert 0 < screen.history_rows < 148
    assert screen.read(None, None).truncated


def test_a_huge_count_does_what_a_large_one_does():
    screen = Screen(10, 3)
    screen.feed(f"a\r\nb\r\nc\x1b[2H\x1b[{HUGE}L\x1b[{'9' * 5000}Cx".encode())
    assert screen.visible() == ["a", "         x", ""]


def test_an_idle_screen_is_small():
    tracemalloc.start()
    screens = [Screen(120, 40) for _ in range(50)]
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert size / len(screens) < 30_000
