"""Wrapping logical lines at another width, with the results that xterm.js has."""

import itertools
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from orca_daemon.screen.engine.frozen import freeze, is_wrapped, thaw, width_of
from orca_daemon.screen.engine.row import (
    COLUMN_AT,
    CONTINUED,
    EMPTY,
    MAX_ROW_MARKS,
    PLAIN,
    TAIL,
    UNCOUNTED,
    Row,
    to_cells,
)
from orca_daemon.screen.engine.style import SIZE


def split_lines(rows: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Group frozen rows into logical lines."""
    line: list[bytes] = []
    for row in rows:
        if line and not is_wrapped(row):
            yield line
            line = []
        line.append(row)
    if line:
        yield line


def keeps_its_rows(line: list[bytes], columns: int) -> bool:
    """Whether the line's rows need at most cutting or padding to be `columns` wide."""
    if all(width_of(row) == columns for row in line):
        return True
    return len(line) == 1 and (width_of(line[0]) < columns or len(thaw(line[0]).cells) <= columns)


def rewrap(rows: list[bytes], columns: int) -> list[bytes]:
    """Frozen rows for the same lines, each of which `Row.fit` can make `columns` wide with no loss."""
    result = []
    for line in split_lines(rows):
        if keeps_its_rows(line, columns):
            result += line
        else:
            joined = JoinedLine(line, columns)
            result += [freeze(joined.row(*span), columns) for span in itertools.pairwise(joined.cuts)]
    return result


class JoinedLine:
    """The cells of a logical line's rows, end to end. `cuts` are the edges of its rows at the new width."""

    def __init__(self, line: list[bytes], columns: int) -> None:
        rows = list(map(thaw, line))
        self._first = rows[0]
        self._unreported = any(row.unreported for row in rows)
        self._ends: list[int] = []
        self._styles = bytearray()
        self._marks: list[int] = []
        pieces = [row.cells for row in rows]
        for n, below in enumerate(pieces[1:]):
            piece = pieces[n].ljust(width_of(line[n]), EMPTY)
            gap_before_wide = piece[-1] == EMPTY and below[1:2] == TAIL
            pieces[n] = piece[:-1] if gap_before_wide else piece
        offset = 0
        for row, piece in zip(rows, pieces, strict=True):
            if piece:
                self._add(row, offset, len(piece))
                offset += len(piece)
        self._text = "".join(pieces)
        if columns > width_of(line[0]):
            self._text = self._text.rstrip(EMPTY)
        self.cuts = self.cut(len(self._text), columns)

    def _add(self, row: Row, offset: int, size: int) -> None:
        count = bisect_left(row.ends, size)
        if self._styles.endswith(row.styles[:SIZE]):
            del self._ends[-1], self._styles[-SIZE:]
        self._ends += [end + offset for end in (*row.ends[:count], size)]
        self._styles += row.styles[: (count + 1) * SIZE]
        self._marks += [mark + (offset << COLUMN_AT) for mark in row.marks if mark >> COLUMN_AT < size]

    def cut(self, size: int, columns: int) -> Sequence[int]:
        """The edges of rows of `columns` cells that hold the first `size` cells."""
        text = self._text
        if TAIL not in text:
            return [0, *range(columns, size, columns), size]
        cuts = [0]
        while (end := cuts[-1] + columns) < size:
            cuts.append(end - (text[end] == TAIL))
        return [*cuts, size]

    def row(self, start: int, end: int) -> Row:
        first = self._first
        if start:
            row = Row(PLAIN, True, UNCOUNTED if first.entry == UNCOUNTED else CONTINUED)
        else:
            row = Row(PLAIN, first.wrapped, first.entry, first.wiped)
        row.unreported = self._unreported and end == len(self._text)
        if start < end:
            row.text = array("I", to_cells(self._text[start:end])[0])
            low, high = bisect_right(self._ends, start), bisect_left(self._ends, end)
            row.ends = array("H", [edge - start for edge in self._ends[low:high]])
            row.styles = self._styles[low * SIZE : (high + 1) * SIZE]
            row.paint_rest(end - start, PLAIN)
        if self._marks:
            low, high = (bisect_left(self._marks, x << COLUMN_AT) for x in (start, end))
            marks = self._marks[low : min(high, low + MAX_ROW_MARKS)]
            row.marks = array("I", [mark - (start << COLUMN_AT) for mark in marks])
        return row
