"""Resizing a page, with the results that xterm.js has.

On the main page, logical lines are wrapped anew, except the cursor's: its rows are only cut or padded,
because the shell is about to redraw it and counts on the rows it had.
"""

import itertools
from collections.abc import Iterable, Iterator

from orca_daemon.screen.log import Log
from orca_daemon.screen.page import TAB_WIDTH, Page
from orca_daemon.screen.row import CONTINUED, EMPTY, TAIL, UNCOUNTED, Row, freeze, thaw
from orca_daemon.screen.transcript import MAX_LINE_LENGTH


def resize_page(page: Page, old_columns: int, columns: int, lines: int, reflow: bool) -> None:
    """The cursor is taken from `page.parked`, and left there."""
    page.top, page.bottom = 0, lines - 1
    last_stop = max((stop for stop in page.tabs if stop <= columns), default=0)
    page.tabs.update(range(last_stop, columns, TAB_WIDTH))
    if not page.rows:
        return
    x, y = page.parked
    number = page.line_number(y)
    y = _set_height(page, y, lines)
    if columns != old_columns and reflow:
        y = _set_width(page, y, old_columns, columns)
    elif columns != old_columns:
        for row in page.rows:
            _fit(row, old_columns, columns)
    page.parked = (min(x, columns - 1), y)
    page.saved = page.saved._replace(x=min(page.saved.x, columns - 1))
    page.first_line += number - page.line_number(y)
    _recall_head(page)


def _set_height(page: Page, y: int, lines: int) -> int:
    rows, history = page.rows, page.history
    while len(rows) < lines:
        if history.items and y == len(rows) - 1:
            rows.insert(0, thaw(history.pop()))
            if rows[1].wrapped:
                _share_count(rows[:2])
            y += 1
        else:
            rows.append(Row())
    del rows[max(lines, y + 1) :]
    dropped = history.dropped
    while len(rows) > lines:
        history.append(freeze(rows.pop(0)))
        y -= 1
    page.saved = page.saved._replace(y=max(page.saved.y - (history.dropped - dropped), 0))
    return y


def _set_width(page: Page, y: int, old_columns: int, columns: int) -> int:
    lines, history = len(page.rows), page.history
    cursor_row = page.rows[y]
    upwards: list[Row] = []
    added = 0
    complete = True
    for line in logical_lines(itertools.chain(reversed(page.rows), page.upwards())):
        if len(upwards) >= history.limit + 2 * lines:
            complete = False
            break
        _share_count(line)
        fits = len(line) == 1 and len(line[0].text.rstrip(EMPTY)) <= columns
        if fits or any(row is cursor_row for row in line):
            for row in line:
                _fit(row, old_columns, columns)
            upwards += reversed(line)
        else:
            rewrapped = _rewrap(line, old_columns, columns, history.limit + 2 * lines)
            added += len(rewrapped) - len(line)
            upwards += reversed(rewrapped)
    rows = upwards[::-1]

    # The bottom of the screen stays put, unless there is no history to push rows into or take them from.
    if len(rows) < lines:
        y = max(y - (lines - len(rows)), 0)
        rows += [Row() for _ in range(lines - len(rows))]
    elif added > 0 and not history.items:
        spare = min(added, lines - 1 - y)
        del rows[len(rows) - spare :]
        y += spare
    page.rows = rows[-lines:]
    page.history = Log(history.limit, map(freeze, rows[:-lines]), history.dropped + (not complete))
    saved_y = max(page.saved.y + added, 0)
    if added > 0:
        saved_y = min(saved_y, len(page.history.items) + lines - 1)
    page.saved = page.saved._replace(y=saved_y)
    return y


def logical_lines(upwards: Iterable[Row]) -> Iterator[list[Row]]:
    """Group rows that come bottom first into lines, each of which is top first."""
    line: list[Row] = []
    for row in upwards:
        line.append(row)
        if not row.wrapped:
            yield line[::-1]
            line = []
    if line:
        yield line[::-1]


def _share_count(line: list[Row]) -> None:
    """Rows that scrolled off before their line was completed were never told."""
    if line[-1].entry != UNCOUNTED:
        for row in line[:-1]:
            row.unreported = False
            if row.entry == UNCOUNTED:
                row.entry = CONTINUED


def _fit(row: Row, old_columns: int, columns: int) -> None:
    if columns < old_columns:
        if row.start_of(columns) != columns:
            row.write(columns, EMPTY, 0)
        row.text = row.text[:columns]
        del row.styles[columns:]
    elif row.fill:
        row.pad(old_columns)
        row.fill = 0


def _rewrap(line: list[Row], old_columns: int, columns: int, limit: int) -> list[Row]:
    """Return at most the last `limit` rows."""
    pieces = []
    for row, below in itertools.pairwise(line):
        piece = row.text.ljust(old_columns, EMPTY)
        gap_before_wide = piece[-1] == EMPTY and below.text[1:2] == TAIL
        pieces.append(piece[:-1] if gap_before_wide else piece)
    pieces.append(line[-1].text.rstrip(EMPTY))
    text = "".join(pieces)
    styles: list[int] = []
    if any(row.styles or row.fill for row in line):
        for row, piece in zip(line, pieces, strict=True):
            styles += row.styles_to(len(piece))
    if columns > old_columns:
        text = text.rstrip(EMPTY)

    # Narrow text is cut evenly, so there is no need to walk the part that will be dropped.
    cuts = [0 if TAIL in text else max(len(text) // columns - limit, 0) * columns]
    while (end := cuts[-1] + columns) < len(text):
        cuts.append(end - (text[end] == TAIL))
    cuts.append(len(text))
    first = line[0]
    marked = any(row.marked for row in line)
    entry = UNCOUNTED if first.entry == UNCOUNTED else CONTINUED
    rows = [
        Row(0, True, text[start:end], styles[start:end], marked, entry)
        for start, end in itertools.pairwise(cuts[-limit - 1 :])
    ]
    if cuts[0] == 0 and len(cuts) <= limit + 1:
        rows[0].wrapped, rows[0].entry, rows[0].wiped = first.wrapped, first.entry, first.wiped
    rows[-1].unreported = any(row.unreported for row in line)
    return rows


def _recall_head(page: Page) -> None:
    page.drop_head()
    if page.rows[0].wrapped:
        for row in page.upwards():
            page.head.append(row.render())
            page.head_size += len(page.head[-1]) + 1
            if not row.wrapped or page.head_size > MAX_LINE_LENGTH // 2:
                break
        page.head.reverse()
