"""The third layer: erasing, inserting and deleting. What is erased takes the pen's background."""

from collections.abc import Callable
from typing import Any

from orca_daemon.screen.engine.log import Log
from orca_daemon.screen.engine.printing import Printing
from orca_daemon.screen.engine.row import Row
from orca_daemon.screen.engine.style import BACKGROUND, LINK

RowShift = Callable[[Row, int, int, int, int], None]


class Editing(Printing):
    protecting = False  # DECSCA was used, so a selective erase may have cells to spare

    def _erase(self, y: int, start: int, end: int, selective: bool) -> None:
        row = self.page.rows[y]
        if selective and self.protecting:
            if self.afford(1 + len(row.ends)):
                row.erase_unprotected(start, end, self.pen & BACKGROUND, self.columns)
        else:
            row.erase(start, end, self.pen & BACKGROUND, self.columns)

    def erase_characters(self, count: int | None = None) -> None:
        self.confine()
        self._erase(self.cursor.y, self.cursor.x, self.cursor.x + (count or 1), False)

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        x, y = self.cursor.x, self.cursor.y
        if how == 1:
            self._erase(y, 0, x + 1, private)
        elif how == 0 and x:
            self._erase(y, x, self.columns, private)
        elif how in (0, 2):
            self.transcript.erasing(self.page, y, y + 1)
            self._erase(y, 0, self.columns, private)
            rows, last = self.page.rows, self.erased_row
            rows[y].wrapped = False
            # Neighbours erased one after the other are a block, though no one sequence said so.
            if last in (y - 1, y + 1) and last < self.lines and not rows[last].text:
                rows[last].wiped = rows[y].wiped = True
            self.erased_row = y

    def erase_in_display(self, how: int = 0, *args: Any, private: bool = False, **kwargs: Any) -> None:
        x, y, page = self.cursor.x, self.cursor.y, self.page
        if how == 3:
            page.history = Log(page.scrollback)
        elif how == 2 or (how == 0 and self.homed and x == y == 0):
            self._clear(private)
        elif how == 0:
            if x:
                self._erase(y, x, self.columns, private)
            self._wipe(y + 1 if x else y, self.lines, private)
        elif how == 1:
            self._wipe(0, y, private)
            self._erase(y, 0, x + 1, private)
            for row in page.rows[y : y + 1 + (x + 1 >= self.columns)]:
                row.wrapped = False

    def _wipe(self, start: int, end: int, selective: bool) -> None:
        self.transcript.erasing(self.page, start, end)
        rows = self.page.rows
        if selective and self.protecting:
            for y in range(start, end):
                self._erase(y, 0, self.columns, True)
                rows[y].wrapped = False
        else:
            style = self.blank_style()
            rows[start:end] = [Row(style, False, row.entry, True) for row in rows[start:end]]

    def _clear(self, selective: bool) -> None:
        if selective and self.protecting:
            self._wipe(0, self.lines, True)
        else:
            self.replace_rows(self.blank_rows(self.lines))

    def replace_rows(self, rows: list[Row]) -> None:
        self.transcript.erasing(self.page, 0, self.lines)
        self.page.first_line += self.lines
        self.page.rows = rows
        self.page.drop_head()

    def blank_rows(self, count: int) -> list[Row]:
        return list(map(Row, [self.blank_style()] * count))

    def alignment_display(self) -> None:
        if self.afford(self.lines):
            row = Row()
            row.write(0, "E" * self.columns, self.pen & ~LINK)
            row.unreported = False
            self.replace_rows([row.copy() for _ in range(self.lines)])
        self.cursor_position()

    def insert_characters(self, count: int | None = None) -> None:
        self._shift_row(Row.insert, count or 1)

    def delete_characters(self, count: int | None = None) -> None:
        self._shift_row(Row.delete, count or 1)

    def _shift_row(self, shift: RowShift, count: int) -> None:
        self.confine()
        shift(self.page.rows[self.cursor.y], self.cursor.x, count, self.pen & BACKGROUND, self.columns)

    def shift_columns(self, count: int, shift: RowShift, at_cursor: bool) -> None:
        """SL, SR, DECIC and DECDC."""
        page = self.page
        rows = page.rows[page.top : page.bottom + 1]
        if page.top <= self.cursor.y <= page.bottom and self._afford_shifting(rows):
            x = self.cursor.x % self.columns if at_cursor else 0
            for row in rows:
                shift(row, x, count or 1, self.pen & BACKGROUND, self.columns)
                row.wrapped = False

    def _afford_shifting(self, rows: list[Row]) -> bool:
        return len(rows) <= self.allowance and self.afford(sum([row.weight for row in rows]))

    def insert_lines(self, count: int | None = None) -> None:
        self._shift_at_cursor(self._shift_down, count or 1)

    def delete_lines(self, count: int | None = None) -> None:
        self._shift_at_cursor(self._shift_up, count or 1)

    def _shift_at_cursor(self, shift: Callable[[int, int], None], count: int) -> None:
        self.confine()
        if self.page.top <= self.cursor.y <= self.page.bottom:
            shift(self.cursor.y, count)
            self.carriage_return()

    def scroll_up(self, count: int) -> None:
        self._shift_up(self.page.top, count or 1)

    def scroll_down(self, count: int) -> None:
        pen, self.pen = self.pen, 0  # alone among these, xterm.js gives its new rows no background
        self._shift_down(self.page.top, count or 1)
        self.pen = pen

    def reverse_index(self) -> None:
        self.confine()
        if self.cursor.y == self.page.top:
            self._shift_down(self.page.top, 1)
        elif self.cursor.y:
            self.cursor.y -= 1

    def _shift_up(self, top: int, count: int) -> None:
        rows, end = self.page.rows, self.page.bottom + 1
        count = min(count, end - top)
        self.transcript.erasing(self.page, top, top + count)
        rows[end:end] = self.blank_rows(count)
        del rows[top : top + count]
        if top == 0:
            self.page.drop_head()

    def _shift_down(self, top: int, count: int) -> None:
        rows, end = self.page.rows, self.page.bottom + 1
        count = min(count, end - top)
        self.transcript.erasing(self.page, end - count, end)
        del rows[end - count : end]
        rows[top:top] = self.blank_rows(count)
