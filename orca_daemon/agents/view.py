"""A screen as the rules see it, and the text of each place that a pattern can look at."""

from collections.abc import Sequence
from typing import NamedTuple

from wcwidth import wcwidth

MAX_TEXT_LENGTH = 16 * 1024  # of one place; with the limit on a pattern's size, this bounds its time


class View(NamedTuple):
    title: str | None
    rows: Sequence[str]  # the visible ones, without spaces at their ends
    cursor: tuple[int, int]  # column and row, from 0
    cols: int
    alternate: bool
    started: bool = True  # the prompt box or a turn has been seen, or the time to start is over


class Texts(dict[tuple[str, bool], bytes]):
    """By place, and whether it is unwrapped. Each is made when a rule first asks for it."""

    def __init__(self, view: View) -> None:
        self._view = view

    def __missing__(self, key: tuple[str, bool]) -> bytes:
        place, unwrap = key
        title, rows, (column, row), cols, *_ = self._view
        if place == "title":
            text = title or ""
        elif place == "before_cursor":
            text = _join([*rows[:row], _split(rows[row], column)[0]], cols, unwrap)[-MAX_TEXT_LENGTH:]
        elif place == "after_cursor":
            text = _join([_split(rows[row], column)[1], *rows[row + 1 :]], cols, unwrap)
            text = text.rstrip("\n")[:MAX_TEXT_LENGTH]
        else:
            text = _join(rows, cols, unwrap).rstrip("\n")[-MAX_TEXT_LENGTH:]
        self[key] = encoded = text.encode(errors="replace")
        return encoded


def _join(rows: Sequence[str], cols: int, unwrap: bool) -> str:
    if not unwrap:
        return "\n".join(rows)
    # A row that lacks one column may have wrapped at a space.
    return "".join([row.ljust(cols) if len(row) >= cols - 1 else row + "\n" for row in rows[:-1]]) + rows[-1]


def _split(row: str, column: int) -> tuple[str, str]:
    if row.isascii():
        return row[:column].ljust(column), row[column:]
    for index, character in enumerate(row):
        width = max(wcwidth(character), 0)
        if column < width:
            return row[:index], row[index:]
        column -= width
    return row + " " * column, ""
