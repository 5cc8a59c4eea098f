"""One row of cells, held in flat buffers that Python and the compiled engine both edit in place."""

import codecs
import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import msgspec

from orca_daemon.screen.engine.style import PROTECTED, SIZE, pack, unpack
from orca_daemon.screen.engine.widths import is_mark

EMPTY = "\0"  # a cell never written, or erased: reflow tells it from a space
TAIL = "\1"  # the right half of a wide character
MAX_MARKS = 32  # on one cell
MAX_ROW_MARKS = 2048
COLUMN_AT = 21  # a combining mark is stored as `column << COLUMN_AT | code point`
CODE_POINT = (1 << COLUMN_AT) - 1

# `Row.entry`, when it is not a position in the transcript
UNCOUNTED = -1
CONTINUED = -2

# A row starts with shared, immutable bytes in place of its buffers, so that a blank one is cheap.
NONE: Any = b""
PLAIN: Any = pack(0)

_TAIL = ord(TAIL)
to_cells, from_cells = {
    "little": (codecs.utf_32_le_encode, codecs.utf_32_le_decode),
    "big": (codecs.utf_32_be_encode, codecs.utf_32_be_decode),
}[sys.byteorder]


class Row(msgspec.Struct, gc=False):
    """`text` has a code point per cell, and the cells past its end are empty. The two halves of a wide
    character are always together.

    Styles come in runs. Run `n` has the `n`th style and stops before column `ends[n]`. There is one more
    style than there are ends, for the rest of the row. Neighbouring runs always differ.

    compiled/row.pxd declares the same fields.
    """

    styles: bytearray = PLAIN
    wrapped: bool = False  # it continues the row above
    # The transcript's notes:
    entry: int = UNCOUNTED  # which of its lines this row began
    wiped: bool = False  # erased as part of a block since it was counted
    unreported: bool = False  # changed since a listener last heard it
    text: "array[int]" = NONE
    ends: "array[int]" = NONE
    marks: "array[int]" = NONE  # in order of column

    def copy(self) -> "Row":
        notes = self.wrapped, self.entry, self.wiped, self.unreported
        return Row(self.styles[:], *notes, self.text[:], self.ends[:], self.marks[:])

    # Changing it

    def write(self, x: int, cells: str, style: int) -> None:
        text = self.text
        end = x + len(cells)
        size = len(text)
        if x >= size:
            if not size:
                text = self.text = array("I")
            text.frombytes(to_cells(cells if x == size else EMPTY * (x - size) + cells)[0])
        else:
            if text[x] == _TAIL:
                x -= 1
                cells = EMPTY + cells
            if end < size and text[end] == _TAIL:
                end += 1
                cells += EMPTY
            text[x:end] = array("I", to_cells(cells)[0])
            if self.marks:
                del self.marks[self._mark_at(x) : self._mark_at(end)]
        if style or self.styles != PLAIN:
            self.paint(x, end, style.to_bytes(SIZE, "little"))
        self.unreported = True

    def paint(self, x: int, end: int, style: bytes | bytearray) -> None:
        """Give the cells from `x` up to `end` one style."""
        ends, styles = self.ends, self.styles
        if not ends:
            if styles == style:
                return
            ends = self.ends = array("H")
            styles = self.styles = bytearray(styles)
        elif x >= ends[-1]:
            # Text is mostly added at the end of a row, so that case is spelled out for speed.
            if styles.endswith(style):
                return
            if x > ends[-1]:
                ends.append(x)
                ends.append(end)
                styles += style + styles[-SIZE:]
            elif styles.endswith(style, 0, -SIZE):
                ends[-1] = end
            else:
                ends.append(end)
                styles[-SIZE:-SIZE] = style
            return
        left, right = bisect_left(ends, x), bisect_right(ends, end)  # the runs of the cells on either side
        first, after = left * SIZE, right * SIZE
        differs_left = x and not styles.startswith(style, first)
        if not styles.startswith(style, after):
            ends[left:right] = array("H", (x, end) if differs_left else (end,))
            styles[first:after] = styles[first : first + SIZE] + style if differs_left else style
        elif differs_left:
            ends[left:right] = array("H", (x,))
            styles[first + SIZE : after] = NONE
        elif left < right:
            del ends[left:right], styles[first:after]

    def paint_rest(self, x: int, style: bytes | bytearray) -> None:
        if not x:
            self.ends, self.styles = NONE, PLAIN if style == PLAIN else bytearray(style)
            return
        self._drop_runs(x)
        if not self.styles.endswith(style):
            if not self.ends:
                self.ends, self.styles = array("H"), bytearray(self.styles)
            self.ends.append(x)
            self.styles += style

    def combine(self, x: int, marks: str) -> None:
        """Add combining marks to the character that covers `x`."""
        x = self.start_of(x)
        if not self.marks:
            self.marks = array("I")
        first, after = self._mark_at(x), self._mark_at(x + 1)
        room = max(min(MAX_MARKS - (after - first), MAX_ROW_MARKS - len(self.marks)), 0)
        self.marks[after:after] = array("I", [x << COLUMN_AT | ord(mark) for mark in marks[:room]])
        self.unreported = True

    def erase(self, start: int, end: int, style: int, columns: int) -> None:
        if end < columns:
            self.write(start, EMPTY * (end - start), style)
        elif start < columns:
            start = self.start_of(start)
            self.unreported |= start < len(self.text)
            self._drop_text(start)
            self.paint_rest(start, pack(style))

    def erase_unprotected(self, start: int, end: int, style: int, columns: int) -> None:
        exposed: list[list[int]] = []
        for first, after, old in self.runs(min(end, columns)):
            if after > start and not old & PROTECTED:
                if exposed and exposed[-1][1] == first:
                    exposed[-1][1] = after
                else:
                    exposed.append([max(first, start), after])
        for first, after in exposed:
            if first < after:
                self.erase(first, after, style, columns)

    def insert(self, x: int, count: int, style: int, columns: int) -> None:
        count = min(count, columns - x)
        self._break_at(x, style)
        self._break_at(columns - count, style)
        self.cut(columns - count)
        if x < len(self.text):
            self.text[x:x] = array("I", [0]) * count
        self._shift(x, count)
        self.paint(x, x + count, pack(style))
        self.unreported = True

    def delete(self, x: int, count: int, style: int, columns: int) -> None:
        count = min(count, columns - x)
        self._break_at(x, style)
        self._break_at(x + count, style)
        if self.text:
            del self.text[x : x + count]
        if self.marks:
            del self.marks[self._mark_at(x) : self._mark_at(x + count)]
        self.paint(x, x + count, pack(self.style_at(x + count)))  # so that no run ends among these cells
        self._shift(x, -count)
        self.paint_rest(columns - count, pack(style))
        self.unreported = True

    def fit(self, old_columns: int, columns: int) -> None:
        """Cut or pad it to another width."""
        if columns < old_columns:
            self._break_at(columns, 0)
            self.cut(columns)
        elif columns > old_columns:
            self.paint_rest(old_columns, PLAIN)

    def cut(self, x: int) -> None:
        self._drop_text(x)
        self._drop_runs(x)

    def _drop_text(self, x: int) -> None:
        if self.text:
            del self.text[x:]
        if self.marks:
            del self.marks[self._mark_at(x) :]

    def _drop_runs(self, x: int) -> None:
        if self.ends:
            last = bisect_left(self.ends, x)
            del self.ends[last:], self.styles[(last + 1) * SIZE :]

    def _shift(self, x: int, by: int) -> None:
        """Move the runs and marks that lie beyond the left edge of cell `x`."""
        if self.ends:
            first = bisect_right(self.ends, x)
            self.ends[first:] = array("H", map(by.__add__, self.ends[first:]))
        if self.marks:
            first = self._mark_at(x)
            self.marks[first:] = array("I", map((by << COLUMN_AT).__add__, self.marks[first:]))

    def _break_at(self, x: int, style: int) -> None:
        """Erase a wide character that a cut before `x` would halve."""
        if self.start_of(x) != x:
            self.write(x, EMPTY, style)

    def _mark_at(self, x: int) -> int:
        return bisect_left(self.marks, x << COLUMN_AT)

    # Looking at it

    @property
    def cells(self) -> str:
        """`text` as a string, without the empty cells at its end."""
        return from_cells(self.text)[0].rstrip(EMPTY)

    @property
    def weight(self) -> int:
        """How many ordinary rows could be shifted in the time that this one takes."""
        return 1 + (len(self.ends) + len(self.marks)) // 32

    def start_of(self, x: int) -> int:
        return x - 1 if x < len(self.text) and self.text[x] == _TAIL else x

    def style_at(self, x: int) -> int:
        at = bisect_right(self.ends, x) * SIZE
        return unpack(self.styles[at : at + SIZE])

    def runs(self, columns: int) -> Iterator[tuple[int, int, int]]:
        """The start, end and style of each run in the first `columns` cells."""
        start = at = 0
        for end in [*self.ends[: bisect_left(self.ends, columns)], columns]:
            yield start, end, unpack(self.styles[at : at + SIZE])
            start = end
            at += SIZE

    def marks_at(self, x: int) -> str:
        return "".join(
            [chr(mark & CODE_POINT) for mark in self.marks[self._mark_at(x) : self._mark_at(x + 1)]]
        )

    def character(self, x: int) -> str:
        """What was printed to make the cell that covers `x`, marks included; "" if it is empty."""
        x = self.start_of(x)
        if x >= len(self.text) or not self.text[x]:
            return ""
        return chr(self.text[x]) + (self.marks_at(x) if self.marks else "")

    def render(self) -> str:
        """The text, with any spaces that were written at its end."""
        text = from_cells(self.text)[0].rstrip(EMPTY)
        if not text.isascii() and is_mark(text[-1]):
            text = text[:-1]  # a mark with no base takes no room, so there it lies past the end
        if self.marks:
            cells = list(text)
            for mark in self.marks[: self._mark_at(len(cells))]:
                cells[mark >> COLUMN_AT] += chr(mark & CODE_POINT)
            text = "".join(cells)
        return text.replace(EMPTY, " ").replace(TAIL, "")
