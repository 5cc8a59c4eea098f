"""The main or the alternate screen: its rows, and the state that each keeps for itself."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

from orca_daemon.screen.engine.log import Log
from orca_daemon.screen.engine.row import Row

TAB_WIDTH = 8


class SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0  # from the top of the history, as in xterm.js: it follows its row until the history is full
    pen: int = 0
    charset: str = "B"


class Page:
    def __init__(self, columns: int, lines: int, scrollback: int) -> None:
        self.scrollback = scrollback
        self.history: Log[bytes] = Log(scrollback)  # frozen rows, each at the width that it was written at
        self.saved = SavedCursor()
        self.keyboard: list[int] = []  # the kitty protocol's stack of flags
        self.parked = (0, 0)  # where the cursor was when the other page took over
        self.rows: list[Row] = []  # none while the alternate page is not shown
        self.first_line = 0  # the number of the logical line that the top row is part of
        self.head: list[str] = []  # the text of that line's rows that have scrolled off
        self.head_size = 0
        self.reset_layout(columns, lines)

    def copy(self) -> "Page":
        twin = copy.copy(self)
        twin.history, twin.rows = self.history.copy(), [row.copy() for row in self.rows]
        twin.keyboard, twin.head, twin.tabs = self.keyboard.copy(), self.head.copy(), self.tabs.copy()
        return twin

    def reset_layout(self, columns: int, lines: int) -> None:
        self.top, self.bottom = 0, lines - 1
        self.tabs = set(range(0, columns, TAB_WIDTH))

    def drop_head(self) -> None:
        self.head = []
        self.head_size = 0

    def line_start(self, y: int, highest: int = 0) -> int:
        while y > highest and self.rows[y].wrapped:
            y -= 1
        return y

    def line_number(self, y: int) -> int:
        return self.first_line + y - sum([row.wrapped for row in self.rows[1 : y + 1]])

    def line_spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The rows [first, after) of each logical line that has a row in [start, end)."""
        rows = self.rows
        first = self.line_start(start) if start < end else end
        while first < end:
            after = first + 1
            while after < len(rows) and rows[after].wrapped:
                after += 1
            yield first, after
            first = after

    def line_text(self, first: int, after: int) -> str:
        parts = [row.render() for row in self.rows[first:after]]
        if first == 0 and self.rows[0].wrapped:
            self.head[:] = ["".join(self.head)]  # so that asking again costs one copy
            parts.insert(0, self.head[0])
        return "".join(parts).rstrip(" ")
