"""Writing rows out as the sequences that draw them again, cell for cell."""

import re
from collections.abc import Callable

from orca_daemon.screen.engine.frozen import thaw, width_of
from orca_daemon.screen.engine.row import EMPTY, PLAIN, TAIL, Row
from orca_daemon.screen.engine.style import BACKGROUND, LINK_AT, PROTECTED, RENDITION, to_sgr
from orca_daemon.screen.engine.widths import WIDTHS, is_mark

_WIDE_BLANK = "\u3000"
_PIECES = re.compile(f"{EMPTY}+|[^{EMPTY}]+")

Paint = Callable[["Painter", list[bytes], bytes | None], None]  # `Painter.paint`, or its compiled twin


class Painter:
    """Paints top to bottom with line feeds and real wraps, so that rows scroll into the history by
    themselves and soft wraps stay soft. It expects default modes, margins and character sets."""

    def __init__(self, columns: int, lines: int, links: dict[int, str]) -> None:
        self._parts: list[str] = []
        self.write = self._parts.append
        self.columns = columns
        self._lines = lines
        self._links = links
        self.pen = 0

    def take(self) -> str:
        """Return what was written since the last call."""
        text = "".join(self._parts)
        self._parts.clear()
        return text

    def use(self, style: int) -> None:
        changed = style ^ self.pen
        if changed & RENDITION:
            self.write(to_sgr(style & RENDITION))
            if (style | self.pen) & PROTECTED:
                self.write('\x1b[1"q' if style & PROTECTED else '\x1b[0"q')
        if changed >> LINK_AT:
            self.write(f"\x1b]8;{self._links.get(style >> LINK_AT, ';')}\x1b\\")
        self.pen = style

    def paint(self, rows: list[bytes], previous: bytes | None) -> None:
        """Paint frozen rows. `previous` is the one painted just above them, if any."""
        above = self._fitted(previous) if previous else None
        for row in map(self._fitted, rows):
            soiled = False  # whether the row may hold something other than default empty cells
            if above is not None and row.wrapped:
                soiled = self._wrap_into(row, above)
            elif row.wrapped and self._lines > 1:  # it continues a row that is gone
                self.write(f"\x1b[{self.columns}G{_WIDE_BLANK}\x1b[H\x1b[M")
                soiled = True
            elif above is not None:
                if self.pen & BACKGROUND:
                    self.use(0)
                self.write("\r\n")
            self._paint_row(row, soiled)
            above = row

    def _fitted(self, data: bytes) -> Row:
        row = thaw(data)
        row.fit(width_of(data), self.columns)
        return row

    def _wrap_into(self, row: Row, above: Row) -> bool:
        last = self.columns - 1
        if above.character(last):
            first = row.character(0)
            if first and not is_mark(first[0]) and not self._odd_cells(row):
                return bool(row.style_at(0) & BACKGROUND)  # printing that character will wrap
            self.write(" \r")
        else:  # only a wide character can wrap and leave the last cell empty
            self.use(above.style_at(last))
            self.write(f"\x1b[{self.columns}G{_WIDE_BLANK}\r")
        return True

    def _odd_cells(self, row: Row) -> list[int]:
        """The empty cells with more style than an erase can give: each was half of a wide character."""
        text = row.cells.ljust(self.columns, EMPTY)
        odd = []
        for start, end, style in row.runs(self.columns):
            if style & ~BACKGROUND and EMPTY in text[start:end]:
                odd += [x for x in range(start, end) if text[x] == EMPTY]
        return odd

    def _paint_odd_cells(self, row: Row, cells: list[int]) -> None:
        """Make them the way that they came about, by printing over the other half."""
        if cells[0] == 0:
            self.use(row.style_at(0))
            self.write(f"\r{_WIDE_BLANK}\r \r\x1b[P")
        for x in reversed(cells):
            if x:
                self.use(row.style_at(x))
                self.write(f"\x1b[{x}G{_WIDE_BLANK}\x1b[{x}G ")
        self.write("\r")

    def _paint_row(self, row: Row, soiled: bool) -> None:
        columns, text = self.columns, row.cells
        runs = list(row.runs(columns))
        ends_plain = row.styles.endswith(PLAIN) and runs[-1][0] <= len(text) and not runs[-1][2]
        if (EMPTY in text or not ends_plain) and (odd := self._odd_cells(row)):
            self._paint_odd_cells(row, odd)
            soiled = True
        marked = bool(row.marks) or (not text.isascii() and "0" in text.translate(WIDTHS))
        text = text.ljust(columns, EMPTY)
        for x, end, style in runs:
            cells = text[x:end]
            for piece in _PIECES.findall(cells) if EMPTY in cells else (cells,):
                if piece[0] == EMPTY:
                    self._skip(x, len(piece), style, soiled)
                else:
                    if style != self.pen:
                        self.use(style)
                    self.write(_with_marks(row, x, piece) if marked else piece.replace(TAIL, ""))
                x += len(piece)

    def _skip(self, x: int, count: int, style: int, soiled: bool) -> None:
        last = x + count == self.columns
        if (style or soiled) and not style & ~BACKGROUND:
            self.use(style)
            self.write("\x1b[K" if last and x else f"\x1b[{count}X")  # EL of a whole row would unwrap it
        if not last:
            self.write(f"\x1b[{count}C")


def _with_marks(row: Row, start: int, cells: str) -> str:
    # Any control keeps a mark that has a cell of its own from joining the character before it.
    return "".join(
        "\x0f" + cell if is_mark(cell) else cell + row.marks_at(x)
        for x, cell in enumerate(cells, start)
        if cell != TAIL
    )
