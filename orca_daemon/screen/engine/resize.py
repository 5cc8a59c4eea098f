"""Resizing a page, at a cost that follows the size of the screen and not that of the history.

The history keeps each row at the width that it was written at. Only lines that end up on the screen are
wrapped anew, and a snapshot wraps the others as it goes. So narrowing hardly adds rows to the history.

The cursor's line is only cut or padded, as in xterm.js, because the shell is about to redraw it and counts
on the rows that it had.
"""

import itertools

from orca_daemon.protocol.wire import MAX_COLS, MAX_ROWS
from orca_daemon.screen.engine.frozen import freeze, is_wrapped, text_of, thaw, width_of
from orca_daemon.screen.engine.page import TAB_WIDTH, Page
from orca_daemon.screen.engine.reflow import JoinedLine, keeps_its_rows, split_lines
from orca_daemon.screen.engine.row import CONTINUED, UNCOUNTED, Row

# Rows that a resize pushes into a full history may lengthen it by this many, so that no line is lost.
MAX_SURPLUS = 2000
# A line is wrapped from its start, unless that lies more than this many cells above the screen.
_MAX_LOOK_BACK = 16384


def resize_page(page: Page, old_columns: int, columns: int, lines: int, reflow: bool) -> None:
    """The cursor is taken from `page.parked`, and left there."""
    page.top, page.bottom = 0, lines - 1
    last_stop = max((stop for stop in page.tabs if stop <= columns), default=0)
    page.tabs.update(range(last_stop, columns, TAB_WIDTH))
    if not page.rows:
        return
    history = page.history
    x, y = page.parked
    number = page.line_number(y)
    saved_below = page.saved.y - len(history.items) - y  # the saved cursor moves as the cursor does
    # With a tiny history, rows kept past a change of height would come back here and not in a viewer.
    lenient = page.scrollback >= (MAX_ROWS if columns == old_columns else 1)
    if lenient:
        history.set_limit(page.scrollback + MAX_SURPLUS)
    resizer = _Resizer(page, y)
    resizer.set_height(old_columns, lines)
    if columns != old_columns and reflow:
        resizer.set_width(old_columns, columns)
    else:
        for row in page.rows:
            row.fit(old_columns, columns)
    resizer.finish()
    history.set_limit(max(page.scrollback, len(history.items)))
    y = resizer.y
    page.parked = (min(x, columns - 1), y)
    saved_y = max(len(history.items) + min(y + saved_below, MAX_ROWS), 0)
    page.saved = page.saved._replace(x=min(page.saved.x, columns - 1), y=saved_y)
    page.first_line += number - page.line_number(y)


class _Line:
    """A logical line, and the `count` rows that it takes at a width."""

    def __init__(self, rows: list[bytes], columns: int, wrap: bool = True) -> None:
        if len(rows) > 1:
            thawed = list(map(thaw, rows))
            _share_count(thawed)
            rows = list(map(freeze, thawed, map(width_of, rows)))
        self._rows, self._columns = rows, columns
        self._joined = JoinedLine(rows, columns) if wrap and not keeps_its_rows(rows, columns) else None
        self.count = len(self._joined.cuts) - 1 if self._joined else len(rows)
        self.added = self.count - len(rows)

    def split(self, shown: int) -> tuple[list[bytes], list[Row]]:
        """Return what goes to the history, in as few rows as before, and the last `shown` rows."""
        hidden, joined = max(self.count - shown, 0), self._joined
        if not joined or not shown:
            lower = self._rows[hidden:] if shown else []
            rows = list(map(thaw, lower))
            for row, data in zip(rows, lower, strict=True):
                row.fit(width_of(data), self._columns)
            return self._rows[: len(self._rows) - len(lower)], rows
        rows = list(itertools.starmap(joined.row, itertools.pairwise(joined.cuts[hidden:])))
        if hidden and not joined.row(*joined.cuts[hidden - 1 : hidden + 1]).text[-1]:
            # Wrapped later, with the rest of its line out of sight, it would lose the empty cells at its end.
            spans = itertools.pairwise(joined.cuts[: hidden + 1])
            return [freeze(joined.row(*span), self._columns) for span in spans], rows
        spans = itertools.pairwise(joined.cut(joined.cuts[hidden], MAX_COLS) if hidden else ())
        return [freeze(joined.row(start, end), end - start) for start, end in spans], rows


class _Resizer:
    """Moves rows between the screen and the history, and keeps `Page.head` in step."""

    def __init__(self, page: Page, y: int) -> None:
        self.y = y
        self._page = page
        self._head = ["".join(page.head)] if page.rows[0].wrapped else []

    def finish(self) -> None:
        page = self._page
        page.head = ["".join(self._head)] if page.rows[0].wrapped else []
        page.head_size = sum(map(len, page.head))

    def set_height(self, columns: int, lines: int) -> None:
        rows = self._page.rows
        if self.y == len(rows) - 1 and len(rows) < lines:
            pulled = self._lay_out([], lines - len(rows), columns)
            rows[:0] = pulled
            self.y += len(pulled)
            for y in range(len(pulled), 0, -1):
                if rows[y].wrapped:
                    _share_count(rows[y - 1 : y + 1])
        rows += [Row() for _ in range(lines - len(rows))]
        del rows[max(lines, self.y + 1) :]
        excess = len(rows) - lines
        self._give([freeze(row, columns) for row in rows[:excess]])
        del rows[:excess]
        self.y -= excess

    def set_width(self, old_columns: int, columns: int) -> None:
        page, lines = self._page, len(self._page.rows)
        had_history = bool(page.history.items)
        above = self._take(lines * columns) if page.rows[0].wrapped else []
        shown, end = [], -len(above)
        for line in split_lines(above + [freeze(row, old_columns) for row in page.rows]):
            start, end = end, end + len(line)
            shown.append(_Line(line, columns, wrap=not start <= self.y < end))
        # The bottom of the screen stays put, unless there is no history to push rows into or take them from.
        spare = 0 if had_history else max(min(sum(line.added for line in shown), lines - 1 - self.y), 0)
        rows = self._lay_out(shown, lines + spare, columns)[:lines]
        missing = lines - len(rows)
        page.rows = rows + [Row() for _ in range(missing)]
        self.y = max(self.y + spare - missing, 0)

    def _lay_out(self, lines: list[_Line], wanted: int, columns: int) -> list[Row]:
        """Return the last `wanted` rows of the history followed by `lines`. The rest is the new history."""
        upwards = lines[::-1]
        count = sum(line.count for line in lines)
        while count < wanted and self._page.history.items:
            upwards.append(_Line(self._take((wanted - count) * columns), columns))
            count += upwards[-1].count
        rows: list[Row] = []
        hidden: list[bytes] = []
        for line in upwards:
            upper, lower = line.split(wanted - len(rows))
            rows[:0], hidden[:0] = lower, upper
        self._give(hidden)
        return rows

    def _take(self, cells: int) -> list[bytes]:
        """Remove the history's last line, or of a very long one well over its last `cells` cells."""
        history, taken = self._page.history, list[bytes]()
        cells += _MAX_LOOK_BACK
        while history.items and cells > 0 and (not taken or is_wrapped(taken[-1])):
            taken.append(history.pop())
            cells -= width_of(taken[-1])
        if taken and is_wrapped(taken[-1]):
            head = "".join(self._head)
            self._head = [head[: max(len(head) - sum(len(text_of(row)) for row in taken), 0)]]
        elif taken:
            self._head = []
        return taken[::-1]

    def _give(self, rows: list[bytes]) -> None:
        for row in rows:
            if not is_wrapped(row):
                self._head = []
            self._head.append(text_of(row))
            self._page.history.append(row)


def _share_count(line: list[Row]) -> None:
    """Rows that scrolled off before their line was completed were not marked as counted. Mark them now."""
    if line[-1].entry != UNCOUNTED:
        for row in line[:-1]:
            row.unreported = False
            if row.entry == UNCOUNTED:
                row.entry = CONTINUED
