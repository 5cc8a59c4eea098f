"""Every line of the scrollback and of both screens, and where each of them is."""

import itertools
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

from orca_daemon.screen.engine.emulator import Emulator
from orca_daemon.screen.engine.frozen import WRAPPED_AT, entry_of


class Place(NamedTuple):
    source: Literal["log", "scrollback", "screen", "alternate"]
    cursor: int | None  # its number, if the transcript has it
    from_end: int | None = None  # 1 for the last line of a read with no cursor; None if that leaves it out
    row: int | None = None  # where it starts, if that is on the visible screen


class Shown:
    """`lines` has the scrollback, the main screen and then the alternate one, each down to its last text."""

    def __init__(self, emulator: Emulator, text_of: Callable[[bytes], str]) -> None:
        self._transcript = emulator.transcript
        self._history, self._main = list(emulator.main.history.items), emulator.main.rows
        self._covered = emulator.page is emulator.alternate
        self._dropped = emulator.main.history.dropped
        # Not `map`: with the compiled `text_of`, that would hold the GIL from the first row to the last.
        texts = [text_of(row) for row in self._history] + [row.render() for row in self._main]
        wrapped = [row[WRAPPED_AT] for row in self._history] + [row.wrapped for row in self._main]
        self.lines, self._starts = _join(texts, wrapped)
        self._main_end = len(self.lines)
        self.screen_start = min(bisect_left(self._starts, len(self._history)), self._main_end)
        rows = emulator.alternate.rows
        lines, self._alternate_starts = _join([row.render() for row in rows], [row.wrapped for row in rows])
        self.lines += lines

    def number(self, index: int) -> int | None:
        """The number of a line that the transcript holds with the same text."""
        if index >= self._main_end:
            return None
        # A line taller than the screen has its entry in the row that was at the top when it ended.
        position = max(map(self._entry, range(self._starts[index], self._starts[index + 1])))
        log = self._transcript.log
        if not log.dropped <= position < self._transcript.count:
            return None
        known, line = log.items[position - log.dropped], self.lines[index]
        same = known == line or (index == 0 and known.endswith(line))  # the top line may have lost its start
        return self._transcript.revisions.number(position) if same else None

    def row_of(self, index: int) -> int:
        """How many rows came before a line since the scrollback was cleared, with those that it has lost."""
        if index < self._main_end:
            return self._dropped + self._starts[index]
        return self._dropped + self._starts[-1] + self._alternate_starts[index - self._main_end]

    def place(self, index: int) -> Place:
        if index >= self._main_end:
            row = self._alternate_starts[index - self._main_end]
            return Place("alternate", None, len(self.lines) - index, row)
        if index < self.screen_start:
            return Place("scrollback", self.number(index), max(self._readable - index, 0) or None)
        if self._covered:
            return Place("screen", self.number(index))
        row = self._starts[index] - len(self._history)
        return Place("screen", self.number(index), self._readable - index, row)

    def place_of_number(self, number: int) -> Place:
        index = self._by_number.get(number) if number >= self._oldest_number else None
        return Place("log", number) if index is None else self.place(index)

    @cached_property
    def _oldest_number(self) -> int:
        return self._transcript.revisions.number(self._transcript.log.dropped)

    @cached_property
    def _by_number(self) -> dict[int | None, int]:
        return {self.number(index): index for index in range(self._main_end)}

    @cached_property
    def _readable(self) -> int:
        """How many lines a read with no cursor gives. It leaves out a main screen that is covered."""
        if not self._covered:
            return self._main_end
        if alternate := len(self.lines) - self._main_end:
            return bisect_left(self._starts, len(self._history)) + alternate
        return max((index + 1 for index in range(self.screen_start) if self.lines[index]), default=0)

    def _entry(self, y: int) -> int:
        above = len(self._history)
        return entry_of(self._history[y]) if y < above else self._main[y - above].entry


def _join(texts: list[str], wrapped: list[int] | list[bool]) -> tuple[list[str], list[int]]:
    """Return the logical lines, and the row at which each starts, followed by the number of rows."""
    if any(wrapped):
        starts = [0, *[y for y in range(1, len(texts)) if not wrapped[y]], len(texts)]
        texts = ["".join(texts[first:after]) for first, after in itertools.pairwise(starts)]
    else:
        starts = list(range(len(texts) + 1))
    lines = [text.rstrip(" ") for text in texts]
    while lines and not lines[-1]:
        lines.pop()
    return lines, starts
