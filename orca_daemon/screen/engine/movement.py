"""The first layer over `pyte.Screen`: where the cursor goes.

pyte keeps the cursor, margins, tab stops and modes. What is overridden here is where it differs from
xterm.js, which draws our UI and so decides what is true.
"""

import pyte
from pyte.modes import DECOM
from pyte.screens import Margins

from orca_daemon.screen.engine.modes import REVERSE_WRAP
from orca_daemon.screen.engine.page import Page


class Movement(pyte.Screen):
    """After a character in the last column, `cursor.x` equals `columns` until the next one wraps."""

    page: Page
    homed = False  # sent to the top left corner by address, with no line feed since

    @property
    def margins(self) -> Margins | None:
        return Margins(self.page.top, self.page.bottom)

    @margins.setter
    def margins(self, margins: Margins | None) -> None:
        self.page.top, self.page.bottom = margins or (0, self.lines - 1)

    @property
    def tabstops(self) -> set[int]:
        return self.page.tabs

    @tabstops.setter
    def tabstops(self, stops: set[int]) -> None:
        self.page.tabs = stops

    def confine(self) -> None:
        cursor = self.cursor
        if cursor.x >= self.columns:
            cursor.x = self.columns - 1
        if DECOM in self.mode:
            self.ensure_vbounds()

    def _place(self, x: int, y: int) -> None:
        # In origin mode xterm.js adds the top margin on every move, relative ones too.
        cursor = self.cursor
        cursor.x = 0 if x < 0 else x if x < self.columns else self.columns - 1
        if DECOM in self.mode:
            cursor.y = y + self.page.top
            self.ensure_vbounds()
        else:
            cursor.y = 0 if y < 0 else y if y < self.lines else self.lines - 1

    def _move(self, right: int, down: int) -> None:
        self.confine()
        self._place(self.cursor.x + right, self.cursor.y + down)

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        x, y = (column or 1) - 1, (line or 1) - 1
        self.homed = not (x or y)
        self._place(x, y)

    def cursor_up(self, count: int | None = None) -> None:
        room = self.cursor.y - self.page.top
        self._move(0, -min(count or 1, room if room >= 0 else self.lines))

    def cursor_down(self, count: int | None = None) -> None:
        room = self.page.bottom - self.cursor.y
        self._move(0, min(count or 1, room if room >= 0 else self.lines))

    def cursor_forward(self, count: int | None = None) -> None:
        self._move(count or 1, 0)

    def cursor_back(self, count: int | None = None) -> None:
        self._move(-(count or 1), 0)

    def cursor_down_past_margin(self, count: int) -> None:
        self._move(0, count or 1)

    def cursor_to_column(self, column: int | None = None) -> None:
        self._place((column or 1) - 1, self.cursor.y)

    def cursor_to_line(self, line: int | None = None) -> None:
        self._place(self.cursor.x, (line or 1) - 1)

    def backspace(self) -> None:
        cursor, page = self.cursor, self.page
        if REVERSE_WRAP not in self.mode:
            self.confine()
        elif cursor.x == 0 and page.top < cursor.y <= page.bottom and page.rows[cursor.y].wrapped:
            page.rows[cursor.y].wrapped = False
            cursor.y -= 1
            # An empty last cell is the gap that a wide character left when it wrapped.
            cursor.x = self.columns - (not page.rows[cursor.y].character(self.columns - 1))
        if cursor.x:
            cursor.x -= 1

    def tab(self) -> None:
        self.tab_forward(1)

    def tab_forward(self, count: int) -> None:
        self._tab(count or 1, 1, self.columns - 1)

    def tab_back(self, count: int) -> None:
        self._tab(count or 1, -1, 0)

    def _tab(self, count: int, step: int, edge: int) -> None:
        x, stops = self.cursor.x, self.page.tabs
        if x < self.columns:
            while count and x != edge:
                x += step
                count -= x in stops
            self.cursor.x = x

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        super().set_margins(top or 1, bottom or self.lines)
