"""The lines that a program has completed, in order, whatever became of their rows afterwards.

The rules, for the main screen:

- A line feed completes the logical line that it leaves, and first any that the cursor left above it by other
  means. So does scrolling off the top. A line that no line feed ended counts only if it is not blank.
- A line is counted once. Drawing over it, as a progress bar does, only updates its text.
- A repaint is different. It is a block of rows that is erased and drawn again, or a frame of synchronized
  output. Its first line with other text is withdrawn, with all below it, and what is there now is counted.
- After the whole screen is cleared, every row is new. So are the empty rows below a command that starts,
  which the shell may have used for a completion menu.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

from orca_daemon.screen.engine.log import Log
from orca_daemon.screen.engine.page import Page
from orca_daemon.screen.engine.revisions import Revisions
from orca_daemon.screen.engine.row import CONTINUED, UNCOUNTED, Row

MAX_LINE_LENGTH = 1 << 20
# A line feed can end the same line again and again, so it looks at only this much of a completed one.
MAX_REDRAWN_ROWS = 16
MAX_REDRAWN_HEAD = 4096
_RECALLED_LINES = 1000  # how far before its cursor a read looks for lines that it may be repeating


class Lines(NamedTuple):
    lines: list[str]
    next_cursor: int
    truncated: bool
    limited: bool


class Transcript:
    def __init__(self, limit: int) -> None:
        self.log: Log[str] = Log(limit)
        self.revisions = Revisions()
        self.in_frame = False  # of synchronized output
        self.recording = True  # false on the alternate screen, whose lines are reported but not counted
        self.on_line: Callable[[int, str], None] | None = None

    def copy(self) -> "Transcript":
        """A copy has no listener."""
        twin = Transcript(0)
        twin.log, twin.recording = self.log.copy(), self.recording
        twin.revisions, twin.in_frame = self.revisions.copy(), self.in_frame
        return twin

    @property
    def count(self) -> int:
        return self.log.dropped + len(self.log.items)

    @property
    def next_cursor(self) -> int:
        return self.revisions.number(self.count)

    def read(self, page: Page, cursor: int, limit: int | None) -> Lines:
        revisions, oldest = self.revisions, self.log.dropped
        wanted = revisions.position(cursor, self.count)
        start = max(wanted, oldest)
        truncated = wanted < start or not self.recording
        count = max(self._settled(page), start)
        if count < self.count and (count == start or revisions.seen_and_withdrawn(cursor)):
            return Lines([], cursor, truncated, limited=False)  # a new cursor would forget what it has seen
        end = count if limit is None else min(start + limit, count)
        lines = self.lines(start, end)
        if revisions.recent and limit != 0 and not truncated:
            standing = self.lines(max(start - _RECALLED_LINES, oldest), start)
            truncated = revisions.may_repeat(cursor, lines, standing)
        return Lines(revisions.unseen(cursor, lines), revisions.number(end), truncated, end < count)

    def _settled(self, page: Page) -> int:
        """How many lines stand before the first that an open frame has touched.

        That one gets its new text when the frame ends. A reader must not get those below it any sooner.
        """
        if not (self.in_frame and self.recording):
            return self.count
        touched = (page.line_start(y) for y, row in enumerate(page.rows) if row.unreported or row.wiped)
        return min((entry for y in touched if (entry := page.rows[y].entry) >= 0), default=self.count)

    def lines(self, start: int, end: int) -> list[str]:
        items, dropped = self.log.items, self.log.dropped
        if start - dropped < self.count - end:
            return list(itertools.islice(items, start - dropped, end - dropped))
        # A deque is walked from one of its ends, and readers mostly ask for the newest lines.
        return list(itertools.islice(reversed(items), self.count - end, self.count - start))[::-1]

    def end_frame(self, page: Page) -> None:
        if self.in_frame:
            self.in_frame = False
            self._catch_up(page, len(page.rows))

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
        if self.in_frame and row.entry >= 0:
            self._catch_up(page, 1)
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
        for row in page.rows[first:after]:
            row.unreported = False
        if self.recording:
            self._record(page, first, after, text)
        if first == 0 and leader.wrapped and page.head_size > MAX_REDRAWN_HEAD:
            page.drop_head()
            leader.entry = CONTINUED
        for row in page.rows[first + 1 : after]:
            row.entry, row.wiped = CONTINUED, False

    def _known(self, row: Row) -> str | None:
        index = row.entry - self.log.dropped
        return self.log.items[index] if 0 <= index < len(self.log.items) else None

    def _add(self, row: Row, text: str) -> None:
        row.entry, row.wiped = self.count, False
        self.log.append(text)

    def _record(self, page: Page, first: int, after: int, text: str) -> None:
        row = page.rows[first]
        known = self._known(row)
        if row.entry == UNCOUNTED:
            self._add(row, text)
        elif (not text and not row.wiped) or (self.in_frame and known not in (None, text)):
            row.wiped = True  # what becomes of it is settled when it has text, or when the frame ends
        elif text != known and (row.wiped or known == ""):
            row.wiped = True
            if not self._revise(page, first, after):
                self._add(row, text)
        else:
            row.wiped = False
            if known is not None:
                self.log.replace(row.entry - self.log.dropped, text)

    # Repaints

    def _catch_up(self, page: Page, end: int) -> None:
        """Look at the counted lines above row `end` that a frame has touched, with or without a line feed."""
        rows, after = page.rows, 0
        for y in [y for y in range(end if self.recording else 0) if rows[y].unreported or rows[y].wiped]:
            if y < after:
                continue
            first, after = next(page.line_spans(y, y + 1))
            known = None if rows[first].wrapped else self._known(rows[first])
            if known is None:
                continue
            text = page.line_text(first, after)
            if text != known and self._revise(page, first, first):
                return
            if text and text != known:
                self._add(rows[first], text)
            self.erasing(page, first, after)
            for row in rows[first:after]:
                row.unreported = row.wiped = False

    def _revise(self, page: Page, first: int, least: int) -> bool:
        """Withdraw the lines from row `first` down, and count the rows again, at least those above `least`.

        Refuse unless these are the transcript's last lines: others would be lost with them.
        """
        rows, position = page.rows, page.rows[first].entry
        count = self.count - position
        held = sum([row.entry >= position for row in rows[first:]])
        if position < self.log.dropped or rows[first].wrapped or held != count:
            return False
        old = [self.log.pop() for _ in range(count)][::-1]
        self.revisions.withdraw(position, old, self.log.oldest)
        end = len(rows)
        while end > max(first, least) and _is_vacant(rows[end - 1]):
            end -= 1
        lines = []
        for start, after in page.line_spans(first, end):
            index = rows[start].entry - position
            touched = True in [row.unreported or row.wiped for row in rows[start:after]]
            text = page.line_text(start, after) if touched or not 0 <= index < count else old[index]
            lines.append((start, after, text))
        self.erasing(page, first, end)
        for row in rows[first:]:
            row.entry, row.wiped = UNCOUNTED, False
        for start, after, text in lines:
            for row in rows[start:after]:
                row.entry, row.unreported = CONTINUED, False
            self._add(rows[start], text)
        return True


def _is_vacant(row: Row) -> bool:
    """It holds no completed line, or that was erased."""
    return row.entry == UNCOUNTED or (not row.text and (row.wiped or row.unreported))


def _unreported(rows: list[Row]) -> bool:
    return True in [row.unreported for row in rows]
