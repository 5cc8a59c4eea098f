"""The second layer: printing text, and the line feeds and wraps that scroll it into history."""

import re
from typing import Any

from pyte.modes import DECAWM, IRM, LNM

from orca_daemon.screen.engine import charsets
from orca_daemon.screen.engine.frozen import freeze
from orca_daemon.screen.engine.movement import Movement
from orca_daemon.screen.engine.row import EMPTY, PLAIN, TAIL, Row
from orca_daemon.screen.engine.style import BACKGROUND, pack
from orca_daemon.screen.engine.transcript import Transcript
from orca_daemon.screen.engine.widths import WIDTHS

MAX_REPEAT = 65535

_RUNS = re.compile("0+|1+|2+")
_LAST_NARROW = re.compile(f".*([^{TAIL}])(?!{TAIL})")


class Printing(Movement):
    transcript: Transcript
    pen: int
    glyphs: str  # the character set in use
    joinable = False  # the last thing done was to print a character, which a mark may join or REP repeat
    erased_row: int | None = None  # the last row erased whole, with no line feed since
    allowance = 0

    def afford(self, rows: int) -> bool:
        """Charge for a short sequence that rewrites many rows. The parser grants more as bytes arrive."""
        if rows > self.allowance:
            return False
        self.allowance -= rows
        return True

    def blank_style(self) -> Any:
        """`Row.styles` for new rows, which take the pen's background and share it while they are blank."""
        return pack(background) if (background := self.pen & BACKGROUND) else PLAIN

    def draw(self, data: str) -> None:
        if self.glyphs != charsets.ASCII:
            data = data.translate(charsets.TABLES[self.glyphs])
        if data.isascii():
            self._put(data)
            return
        widths = data.translate(WIDTHS)
        cells = ""
        for run in _RUNS.finditer(widths):
            start, end = run.span()
            if widths[start] == "1":
                cells += data[start:end]
            elif widths[start] == "2":
                cells += TAIL.join(data[start:end]) + TAIL
            else:
                if cells:
                    self._put(cells)
                    cells = ""
                self._put_marks(data[start:end])
        if cells:
            self._put(cells)

    def _put(self, cells: str) -> None:
        cursor, columns = self.cursor, self.columns
        self.joinable = True
        start = 0
        while len(cells) - start > columns - cursor.x:
            end = start + columns - cursor.x
            end -= cells[end] == TAIL
            if end > start:
                self._write(cells[start:end])
            start = end
            if DECAWM not in self.mode:
                self._overprint(cells[start:])
                return
            self._wrap()
        self._write(cells[start:])

    def _write(self, cells: str) -> None:
        cursor = self.cursor
        row = self.page.rows[cursor.y]
        if IRM in self.mode:
            row.insert(cursor.x, len(cells), self.pen, self.columns)
        row.write(cursor.x, cells, self.pen)
        cursor.x += len(cells)

    def _overprint(self, cells: str) -> None:
        """Without wrapping, each narrow character replaces the last one and wide ones are lost."""
        self.cursor.x = self.columns - 1
        ends_wide = self.page.rows[self.cursor.y].start_of(self.cursor.x) != self.cursor.x
        if not ends_wide and (narrow := _LAST_NARROW.match(cells)):
            self._write(narrow[1])
        self.cursor.x = self.columns - (cells[-1] == TAIL)
        self.joinable = not ends_wide and cells[-1] != TAIL

    def _put_marks(self, marks: str) -> None:
        cursor = self.cursor
        row = self.page.rows[cursor.y]
        if self.joinable and cursor.x and row.character(cursor.x - 1):
            row.combine(cursor.x - 1, marks)
        elif marks := marks[: self.columns - cursor.x]:  # with nothing to join, each takes a cell
            row.write(cursor.x, marks, self.pen)
            cursor.x += len(marks)

    def repeat(self, count: int) -> None:
        cursor = self.cursor
        character = self.page.rows[cursor.y].character(cursor.x - 1) if self.joinable and cursor.x else ""
        if not character:
            return
        count = min(count or 1, MAX_REPEAT)
        # One with marks is drawn singly, each at about the cost of a row.
        cost = count * len(character) if len(character) > 1 else count * 2 // min(self.columns, 100)
        self.draw(character * count if self.afford(cost) else character)

    def _wrap(self) -> None:
        cursor, page = self.cursor, self.page
        if cursor.x < self.columns:
            page.rows[cursor.y].write(cursor.x, EMPTY, self.pen)
        cursor.x = 0
        if cursor.y == page.bottom:
            self._scroll(wrapped=True)
        else:
            cursor.y = min(cursor.y + 1, self.lines - 1)
            page.rows[cursor.y].wrapped = True

    def _scroll(self, wrapped: bool = False) -> None:
        page = self.page
        rows, new = page.rows, Row(self.blank_style(), wrapped)
        if page.top:
            self.transcript.erasing(page, page.top, page.top + 1)
        else:
            self.transcript.scrolling_off(page, rows[1] if page.bottom else new)
            if self.transcript.recording:
                page.history.append(freeze(rows[0], self.columns))
        del rows[page.top]
        rows.insert(page.bottom, new)

    def linefeed(self) -> None:
        cursor, page = self.cursor, self.page
        self.transcript.line_fed(page, cursor.y)
        self.homed, self.erased_row = False, None
        if cursor.y == page.bottom:
            self._scroll()
        elif cursor.y < self.lines - 1:
            cursor.y += 1
            page.rows[cursor.y].wrapped = False
        if LNM in self.mode:
            cursor.x = 0
        elif cursor.x == self.columns:
            cursor.x -= 1

    def new_line(self) -> None:
        """CR LF, which is common enough to be one token."""
        self.cursor.x = 0
        self.linefeed()

    def index(self) -> None:
        self.confine()
        cursor, page = self.cursor, self.page
        last = cursor.y == self.lines - 1
        if cursor.y == page.bottom or last or not page.rows[cursor.y + 1].wrapped:
            self.transcript.line_fed(page, cursor.y)
        if cursor.y == page.bottom:
            self._scroll()
        elif not last:
            cursor.y += 1

    def next_line(self) -> None:
        self.carriage_return()
        self.index()
