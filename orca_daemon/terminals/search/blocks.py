"""All of one terminal's lines, each once and in order, as blocks of text that know where their lines are."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from orca_daemon.screen import Place, Shown, Stretch
from orca_daemon.terminals.logs.text import FrozenText

_BLOCK_BYTES = 256 * 1024
_BLOCK_LINES = 2048
_FIRST_ROW_KEY = 2**54  # past every line's number


class Block(NamedTuple):
    text: bytes  # UTF-8, with a line feed after each line
    lines: int
    after_loss: bool  # lines before or among these are no longer kept
    # These two take a line's index in the block.
    place: Callable[[int], Place]
    key: Callable[[int], int]  # grows from line to line, and stays the same as output scrolls the line up


def blocks_of(text: FrozenText, start: int) -> Iterator[Block]:
    """From the first line whose key is at least `start`."""
    shown = text.screen.shown()
    first = bisect_left(range(len(shown.lines)), start - _FIRST_ROW_KEY, key=shown.row_of)
    if not text.logged:
        after_loss = text.screen.overflowed and not first
        yield from _from_screen(shown, range(first, len(shown.lines)), after_loss)
        return
    # The log and the transcript have all of the scrollback, so the screens add only what is not completed.
    if start < _FIRST_ROW_KEY:
        yield from _from_log(text, shown, start)
    if not text.screen_is_stale:
        first = max(shown.screen_start - 1, first)  # the top row may be part of a line that starts above it
        rest = [i for i in range(first, len(shown.lines)) if shown.lines[i] and shown.number(i) is None]
        yield from _from_screen(shown, rest, False)


def _from_screen(shown: Shown, indexes: Sequence[int], after_loss: bool) -> Iterator[Block]:
    def place(part: Sequence[int], index: int) -> Place:
        return shown.place(part[index])

    def key(part: Sequence[int], index: int) -> int:
        return _FIRST_ROW_KEY + shown.row_of(part[index])

    for start in range(0, max(len(indexes), 1), _BLOCK_LINES):
        part = indexes[start : start + _BLOCK_LINES]
        text = "\n".join([*map(shown.lines.__getitem__, part), ""]).encode()
        yield Block(text, len(part), after_loss, partial(place, part), partial(key, part))


def _from_log(text: FrozenText, shown: Shown, cursor: int) -> Iterator[Block]:
    """A quiet terminal's stretches are a line or two each, so many go into a block."""
    gathered: list[Stretch] = []
    size, after_loss = 0, False
    for stretch in text.stretches(cursor):
        after_loss |= cursor < stretch.since
        cursor, size = stretch.end, size + len(stretch.text)
        gathered.append(stretch)
        if size >= _BLOCK_BYTES or len(gathered) >= _BLOCK_LINES or not stretch.text:
            yield _block(gathered, shown, after_loss)
            gathered, size = [], 0


def _block(stretches: list[Stretch], shown: Shown, after_loss: bool) -> Block:
    starts = list(accumulate([stretch.end - stretch.first for stretch in stretches], initial=0))

    def number(index: int) -> int:
        which = bisect_right(starts, index) - 1
        return stretches[which].first + index - starts[which]

    text = b"".join([stretch.text for stretch in stretches])
    return Block(text, starts[-1], after_loss, lambda index: shown.place_of_number(number(index)), number)
