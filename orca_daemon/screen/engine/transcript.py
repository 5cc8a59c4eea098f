"""The lines that a program has completed, in order, whatever became of their rows afterwards.

The rules, for the main screen:

- A line feed completes the logical line that it leaves, and first any that the cursor left above it by other
  means. So does scrolling off the top. A line that no line feed ended counts only if it is not blank.
- A line is counted once. Drawing over it, as a progress bar does, only updates its text.
- Once a block of rows has been erased, as an agent's UI or a shell does to repaint, a row that comes back
  with other text is a new line, and one that comes back the same is not.
- After the whole screen is cleared, every row is new. So are the empty rows below a command that starts,
  which the shell may have used for a completion menu.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

from orca_daemon.screen.engine.log import Log
from orca_daemon.screen.engine.page import Page
from orca_daemon.screen.engine.row import CONTINUED, UNCOUNTED, Row

MAX_LINE_LENGTH = 1 << 20
# A line feed can end the same line again and again, so it looks at only this much of a completed one.
MAX_REDRAWN_ROWS = 16
MAX_REDRAWN_HEAD = 4096


class Lines(NamedTuple):
    lines: list[str]
    next_cursor: int
    truncated: bool
    limited: bool


class Transcript:
    def __init__(self, limit: int) -> None:
        self.log: Log[str] = Log(limit)
        self.recording = True  # false on the alternate screen, whose lines are reported but not counted
        self.on_line: Callable[[int, str], None] | None = None

    def copy(self) -> "Transcript":
        """A copy has no listener."""
        twin = Transcript(0)
        twin.log, twin.recording = self.log.copy(), self.recording
        return twin

    @property
    def count(self) -> int:
        return self.log.dropped + len(self.log.items)

    def read(self, cursor: int, limit: int | None) -> Lines:
        start = min(max(cursor, self.log.dropped), self.count)
        end = self.count if limit is None else min(start + limit, self.count)
        items, dropped = self.log.items, self.log.dropped
        if start - dropped < self.count - end:
            lines = list(itertools.islice(items, start - dropped, end - dropped))
        else:  # a deque is walked from one of its ends, and readers mostly ask for the newest lines
            lines = list(itertools.islice(reversed(items), self.count - end, self.count - start))[::-1]
        return Lines(lines, end, cursor < start, end < self.count)

    def command_started(self, page: Page, y: int) -> None:
        for row in page.rows[y:]:
            if row.entry != UNCOUNTED and not row.wrapped and not row.render().strip(" "):
                row.entry, row.wiped = UNCOUNTED, False

    def line_fed(self, page: Page, y: int) -> None:
        rows = page.rows
        row = rows[y]
        if not self.recording and not self.on_line:
            row.unreported = False
        elif row.wrapped or row.entry != UNCOUNTED or self.on_line or (y and rows[y - 1].entry == UNCOUNTED):
            again = row.entry != UNCOUNTED and not row.wiped
            first = above = page.line_start(y, max(y - MAX_REDRAWN_ROWS, 0) if again else 0)
            if self.recording and rows[first].entry == UNCOUNTED:
                while above and rows[above - 1].entry == UNCOUNTED:
                    above -= 1
                if any(skipped.text for skipped in rows[above:first]):
                    self.settle(page, above, first)
            self._complete(page, first, y + 1, page.line_text(first, y + 1))
        else:  # the usual case, spelled out for speed
            log = self.log
            row.entry = log.dropped + len(log.items)
            row.unreported = row.wiped = False
            log.append(row.render().rstrip(" "))

    def settle(self, page: Page, start: int, end: int) -> None:
        """Complete the lines in these rows that have text which no line feed ended."""
        rows = page.rows
        for first, after in page.line_spans(start, end):
            owed = self.recording and rows[first].entry == UNCOUNTED
            if (owed or _unreported(rows[first:after])) and (text := page.line_text(first, after)):
                self._complete(page, first, after, text)

    def scrolling_off(self, page: Page, below: Row) -> None:
        """The top row is about to go, and `below` takes its place."""
        row = page.rows[0]
        if page.head and not row.wrapped:
            page.drop_head()
        if below.wrapped:
            below.entry = UNCOUNTED if row.entry == UNCOUNTED or row.wiped else CONTINUED
            below.unreported |= row.unreported
            self._extend_head(page, row.render())
            return
        if row.unreported or row.entry == UNCOUNTED:
            self.settle(page, 0, 1)
        page.first_line += 1

    def _extend_head(self, page: Page, text: str) -> None:
        page.head.append(text)
        page.head_size += len(text) + 1
        if page.head_size > MAX_LINE_LENGTH:
            text = "".join(page.head)
            if self.on_line:
                self.on_line(page.first_line, text)
            page.head = [text[-MAX_LINE_LENGTH // 2 :]]
            page.head_size = len(page.head[0])

    def erasing(self, page: Page, start: int, end: int) -> None:
        """These rows are about to be lost: let a listener see what it has not."""
        if self.on_line and _unreported(page.rows[start:end]):
            number = page.line_number(start)
            for offset, (first, after) in enumerate(page.line_spans(start, end)):
                rows = page.rows[first:after]
                if _unreported(rows) and (text := page.line_text(first, after)):
                    self.on_line(number + offset, text)
                for row in rows:
                    row.unreported = False

    def _complete(self, page: Page, first: int, after: int, text: str) -> None:
        if self.on_line:
            self.on_line(page.line_number(first), text)
        leader = page.rows[first]
        if self.recording:
            self._record(leader, text)
        leader.unreported = False
        if first == 0 and leader.wrapped and page.head_size > MAX_REDRAWN_HEAD:
            page.drop_head()
            leader.entry = CONTINUED
        for row in page.rows[first + 1 : after]:
            row.entry, row.wiped, row.unreported = CONTINUED, False, False

    def _record(self, row: Row, text: str) -> None:
        if row.entry != UNCOUNTED and not text and not row.wiped:
            row.wiped = True
            return
        index = row.entry - self.log.dropped
        known = self.log.items[index] if index >= 0 else None
        if row.entry == UNCOUNTED or (text != known and (row.wiped or known == "")):
            row.entry = self.count
            self.log.append(text)
        elif known is not None:
            self.log.replace(index, text)
        row.wiped = False


def _unreported(rows: list[Row]) -> bool:
    return True in [row.unreported for row in rows]
