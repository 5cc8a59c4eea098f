"""Writing rows out as the sequences that draw them again, cell for cell."""

import itertools
import re
from collections.abc import Iterable

from orca_daemon.screen.links import Links
from orca_daemon.screen.row import EMPTY, TAIL, Row
from orca_daemon.screen.style import (
    BACKGROUND,
    LINK_AT,
    PROTECTED,
    RENDITION,
    WITHOUT_MARKS,
    marks_of,
    to_sgr,
)
from orca_daemon.screen.widths import is_mark

_WIDE_BLANK = "\u3000"
_PIECES = re.compile(f"{EMPTY}+|[^{EMPTY}]+")


class Painter:
    """Paints top to bottom with line feeds and real wraps, so that rows scroll into the history by
    themselves and soft wraps stay soft. It expects default modes, margins and character sets."""

    def __init__(self, columns: int, lines: int, links: Links) -> None:
        self.parts: list[str] = []
        self.write = self.parts.append
        self._columns = columns
        self._lines = lines
        self._links = links
        self._pen = 0

    def use(self, style: int) -> None:
        style &= WITHOUT_MARKS
        changed = style ^ self._pen
        if changed & RENDITION:
            self.write(to_sgr(style & RENDITION))
            if (style | self._pen) & PROTECTED:
                self.write('\x1b[1"q' if style & PROTECTED else '\x1b[0"q')
        if changed >> LINK_AT:
            self.write(f"\x1b]8;{self._links.targets.get(style >> LINK_AT, ';')}\x1b\\")
        self._pen = style

    def paint(self, rows: Iterable[Row]) -> None:
        above = None
        for row in rows:
            soiled = False  # whether the row may hold something other than default empty cells
            if above is not None and row.wrapped:
                soiled = self._wrap_into(row, above)
            elif row.wrapped and self._lines > 1:  # it continues a row that is gone
                self.write(f"\x1b[{self._columns}G{_WIDE_BLANK}\x1b[H\x1b[M")
                soiled = True
            elif above is not None:
                if self._pen & BACKGROUND:
                    self.use(0)
                self.write("\r\n")
            if row.styles or row.fill or soiled or row.marked or EMPTY in row.text:
                self._paint_row(row, soiled)
            elif row.text:
                self.use(0)
                self.write(row.text.replace(TAIL, ""))
            above = row
        self.use(0)

    def _wrap_into(self, row: Row, above: Row) -> bool:
        last = self._columns - 1
        if above.character(last):
            first = row.text[:1].strip(EMPTY)
            if first and not is_mark(first) and not self._odd_cells(row):
                return bool(row.styles_to(1)[0] & BACKGROUND)  # printing that character will wrap
            self.write(" \r")
        else:  # only a wide character can wrap and leave the last cell empty
            self.use(above.styles_to(self._columns)[last])
            self.write(f"\x1b[{self._columns}G{_WIDE_BLANK}\r")
        return True

    def _odd_cells(self, row: Row) -> list[int]:
        """The empty cells with more style than an erase can give: each was half of a wide character."""
        if EMPTY not in row.text and len(row.styles) <= len(row.text):
            return []
        cells = zip(row.text.ljust(self._columns, EMPTY), row.styles, strict=False)
        return [x for x, (cell, style) in enumerate(cells) if cell == EMPTY and style & ~BACKGROUND]

    def _paint_odd_cells(self, row: Row, cells: list[int]) -> None:
        """Make them the way that they came about, by printing over the other half."""
        if cells[0] == 0:
            self.use(row.styles[0])
            self.write(f"\r{_WIDE_BLANK}\r \r\x1b[P")
        for x in reversed(cells):
            if x:
                self.use(row.styles[x])
                self.write(f"\x1b[{x}G{_WIDE_BLANK}\x1b[{x}G ")
        self.write("\r")

    def _paint_row(self, row: Row, soiled: bool) -> None:
        if odd := self._odd_cells(row):
            self._paint_odd_cells(row, odd)
            soiled = True
        size = max(len(row.text), len(row.styles))
        if row.fill & ~BACKGROUND:
            size = self._columns
        text = row.text.ljust(size, EMPTY)
        x = 0
        for style, run in itertools.groupby(row.styles_to(size)):
            end = x + len(list(run))
            cells = text[x:end]
            for piece in _PIECES.findall(cells) if EMPTY in cells else (cells,):
                if piece[0] != EMPTY:
                    self._print(piece, style, row.marked)
                    continue
                if (style or soiled) and not style & ~BACKGROUND:
                    self.use(style)
                    self.write(f"\x1b[{len(piece)}X")
                self.write(f"\x1b[{len(piece)}C")
            x = end
        if size < self._columns and (row.fill or soiled):
            self.use(row.fill)
            self.write("\x1b[K" if size else f"\x1b[{self._columns}X")  # EL of a whole row would unwrap it

    def _print(self, cells: str, style: int, marked: bool) -> None:
        text = cells.replace(TAIL, "")
        if style != self._pen:
            self.use(style)
        if marked:
            marks = marks_of(style)
            # Any control keeps a mark that has a cell of its own from joining the character before it.
            text = "".join("\x0f" + cell if is_mark(cell) else cell + marks for cell in text)
        self.write(text)
