"""Samples and targets, as Markdown."""

import collections
import math
import operator
import re
import statistics
from typing import NamedTuple

BEGIN, END = "<!-- figures: begin -->", "<!-- figures: end -->"
_BLOCK = re.compile(f"{BEGIN}.*?{END}", re.DOTALL)
_BOUNDS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


class Table:
    """Samples by row and column. A cell shows their median and range."""

    def __init__(self, title):
        self.title = title
        self._rows = collections.defaultdict(lambda: collections.defaultdict(list))

    def add(self, row, column, *samples):
        self._rows[row][column] += samples

    def median(self, row, column="Orca"):
        return statistics.median(self._rows[row][column])

    def worst(self, row, column="Orca"):
        return max(self._rows[row][column])

    def ratio(self, row, peer, column="Orca"):
        """A short run on a busy machine can leave the peer with no CPU time at all."""
        return self.median(row, column) / theirs if (theirs := self.median(row, peer)) else math.inf

    def markdown(self):
        columns = list(dict.fromkeys(column for cells in self._rows.values() for column in cells))
        rows = [[row, *(_cell(cells.get(name)) for name in columns)] for row, cells in self._rows.items()]
        return f"### {self.title}\n\n{_grid(['', *columns], rows)}"


class Result(NamedTuple):
    """A line of the summary. With no limit it is only reported."""

    work: str
    value: float
    unit: str
    bound: str = ""
    limit: float | None = None

    def cells(self):
        measured = f"{_number(self.value)}{self.unit}"
        if self.limit is None:
            return [self.work, measured, "", ""]
        met = _BOUNDS[self.bound](self.value, self.limit)
        return [self.work, measured, f"{self.bound} {self.limit:g}{self.unit}", "yes" if met else "**no**"]


def render(setting, findings):
    results = [each.cells() for each in findings if isinstance(each, Result)]
    summary = [f"### Summary\n\n{_grid(['Work', 'Orca', 'Target', 'Met'], results)}"] if results else []
    return "\n\n".join(
        [setting, *summary, *(each.markdown() for each in findings if isinstance(each, Table))]
    )


def has_block(page):
    return bool(_BLOCK.search(page))


def fill_block(page, figures):
    return _BLOCK.sub(lambda _: f"{BEGIN}\n\n{figures}\n\n{END}", page, count=1)


def _number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}"


def _cell(samples):
    if not samples:
        return ""
    spread = f" ({_number(min(samples))}–{_number(max(samples))})" if len(samples) > 1 else ""
    return _number(statistics.median(samples)) + spread


def _grid(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
