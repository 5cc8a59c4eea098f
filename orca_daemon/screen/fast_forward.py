"""Skipping the part of a flood that would scroll out of the history unseen.

With the cursor on a fresh bottom row, plain output leaves only two things behind once its rows are gone:
a count of lines, and the pen.
"""

import itertools
import re

from orca_daemon.screen.charsets import ASCII
from orca_daemon.screen.commands import COMMANDS
from orca_daemon.screen.emulator import Emulator
from orca_daemon.screen.log import Log
from orca_daemon.screen.parser import Parser
from orca_daemon.screen.row import CONTINUED, Row
from orca_daemon.screen.style import RENDITION

# These bound the time of one call, which then skips less.
MAX_DRAWN = 128 * 1024
MAX_SGR = 8192

_STEP = 2048
_RECENT = 4096
_MAX_REPEATS = 64
_SGR = re.compile(rb"\x1b\[[0-;]*m")
_LONE_RETURN = re.compile(rb"\r[^\n]")


def allowed(emulator: Emulator) -> bool:
    page = emulator.page
    return (
        page is emulator.main
        and (page.top, page.bottom) == (0, emulator.lines - 1)
        and emulator.glyphs == emulator.designated[0] == ASCII
    )


def fast_forward(parser: Parser, backlog: bytes) -> int:
    emulator = parser.emulator
    if not allowed(emulator):
        return 0
    start = _after_lines(backlog, emulator.lines - emulator.cursor.y)
    end = _before_lines(backlog, emulator.transcript.log.limit + emulator.lines)
    if not 0 < start < end:
        return 0
    parser.feed(backlog[:start])
    if parser.pending or parser.opened:
        return start
    if backlog.find(b"\x1b", start, end) >= 0:
        end = _before_hazard(backlog, start, end)
        if end <= start or (pen := _pen_after(emulator.pen, backlog, start, end)) is None:
            return start
        emulator.pen = pen
    count = backlog.count(b"\n", start, end)
    page = emulator.page
    emulator.transcript.settle(page, 0, page.bottom)
    page.first_line = page.line_number(page.bottom) + count - page.bottom
    page.rows = [*(Row(entry=CONTINUED) for _ in range(page.bottom)), Row()]
    page.history = Log(page.history.limit, dropped=1)
    page.drop_head()
    emulator.transcript.skip(count)
    emulator.cursor.x = 0
    return end


def _after_lines(backlog: bytes, count: int) -> int:
    position = 0
    for _ in range(count):
        if not (position := backlog.find(b"\n", position, MAX_DRAWN) + 1):
            break
    return position


def _before_lines(backlog: bytes, count: int) -> int:
    """A line's start that at least `count` line feeds follow, or 0."""
    position = len(backlog)
    while count > 0 and position > 0:
        step = max(_STEP, count)
        count -= backlog.count(b"\n", max(position - step, 0), position)
        position -= step
    return _line_start(backlog, position)


def _line_start(backlog: bytes, before: int) -> int:
    found = backlog.rfind(b"\r\n", 0, max(before, 0))
    return found + 2 if found >= 0 else 0


def _before_hazard(backlog: bytes, start: int, end: int) -> int:
    """An erase from the first column can split a wrapped line in two, and so change the count."""
    if backlog.find(b"\x1b[K", start, end) >= 0 and (hazard := _LONE_RETURN.search(backlog, start, end)):
        return _line_start(backlog, hazard.start())
    return end


def _pen_after(pen: int, backlog: bytes, start: int, end: int) -> int | None:
    """Each SGR overwrites some bits, so only the last use of each matters, and nothing before a reset."""
    near = max(end - _RECENT, start)
    recent = _SGR.findall(backlog, near, end)
    earlier = []
    if all(COMMANDS[sequence.decode()][1][0] & RENDITION for sequence in set(recent)):
        repeats = b"|".join(re.escape(sequence[1:]) for sequence in sorted(set(recent))[:_MAX_REPEATS])
        others = re.compile(rb"\x1b(?!%s)\[[0-;]*m" % repeats) if repeats else _SGR
        earlier = [match[0] for match in itertools.islice(others.finditer(backlog, start, end), MAX_SGR)]
        if len(earlier) == MAX_SGR:
            return None
    for sequence in earlier + recent:
        keep, add = COMMANDS[sequence.decode()][1]
        pen = pen & keep | add
    return pen
