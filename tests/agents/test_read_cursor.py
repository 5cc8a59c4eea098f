"""What a reader with a cursor gets of a real agent's answer of 120 lines."""

import re
import sys

import pytest

from orca_daemon.screen import OutputFilter, Screen
from orca_daemon.screen.engines import ENGINES
from tests.agents.record import record

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is a Linux network namespace")

ANSWER = list(range(1, 121))
MAIN_SCREEN = {"claude": ("--settings", '{"tui":"default"}'), "gemini": (), "aider": ()}


def replay(output, engine, every):
    """Read from the prompt on, every so many bytes. Return the lines of the answer, and `truncated`."""
    screen, start = Screen(120, 40, engine=engine), output.index(b"DOLONG")
    screen.feed(output[:start])
    cursor, lines, truncated = screen.read(None, 0).next_cursor, [], False
    for at in range(start, len(output), every):
        screen.feed(output[at : at + every])
        read = screen.read(cursor, None)
        cursor, truncated = read.next_cursor, truncated or read.truncated
        lines += read.lines
    found = [
        match.groups() for line in lines if (match := re.search(r"reply (\d+) line (\d+) café 日本語", line))
    ]
    return [int(line) for reply, line in found if reply == found[0][0]], truncated


@pytest.mark.parametrize("name", MAIN_SCREEN)
def test_on_the_main_screen_each_line_comes_once(name):
    output = OutputFilter().feed(record(name, arguments=MAIN_SCREEN[name])).data
    for engine in ENGINES:
        assert replay(output, engine, every=len(output)) == (ANSWER, False)
        for every in 100, 4096:
            lines, truncated = replay(output, engine, every)
            assert (sorted(set(lines)) if truncated else lines) == ANSWER


@pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
def test_on_the_alternate_screen_a_read_says_truncated(name):
    output = OutputFilter().feed(record(name)).data
    assert replay(output, None, every=len(output)) == ([], True)
