"""All of one terminal's lines, each once and in order, as blocks of text that know where their lines are."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from orca_daemon.screen import Place, Shown, Stretch
from orca_daemon.terminals.logs.text import FrozenText

_BLOCK_BYTES = 256 * 1024
_BLOCK_LINES = 2048


class Block(NamedTuple):
    text: bytes  # UTF-8, with a line feed after each line
    lines: int
    place: Callable[[int], Place]  # of a line, by its index in the block
    after_loss: bool  # lines before or among these are no longer kept


def blocks_of(text: FrozenText) -> Iterator[Block]:
    shown = text.screen.shown()
    if not text.logged:
        yield from _from_screen(shown, range(len(shown.lines)), text.screen.overflowed)
        return
    # The log and the transcript have all of the scrollback, so the screens add only what is not completed.
    yield from _from_log(text, shown)
    if not text.screen_is_stale:
        start = max(shown.screen_start - 1, 0)  # the top row may be part of a line that starts above it
        rest = [i for i in range(start, len(shown.lines)) if shown.lines[i] and shown.number(i) is None]
        yield from _from_screen(shown, rest, False)


def _from_screen(shown: Shown, indexes: Sequence[int], after_loss: bool) -> Iterator[Block]:
    def place(part: Sequence[int], index: int) -> Place:
        return shown.place(part[index])

    for start in range(0, max(len(indexes), 1), _BLOCK_LINES):
        part = indexes[start : start + _BLOCK_LINES]
        text = "\n".join([*map(shown.lines.__getitem__, part), ""]).encode()
        yield Block(text, len(part), partial(place, part), after_loss)


def _from_log(text: FrozenText, shown: Shown) -> Iterator[Block]:
    """A quiet terminal's stretches are a line or two each, so many go into a block."""
    gathered: list[Stretch] = []
    cursor, size, after_loss = 0, 0, False
    for stretch in text.stretches(0):
        after_loss |= cursor < stretch.since
        cursor, size = stretch.end, size + len(stretch.text)
        gathered.append(stretch)
        if size >= _BLOCK_BYTES or len(gathered) >= _BLOCK_LINES or not stretch.text:
            yield _block(gathered, shown, after_loss)
            gathered, size = [], 0


def _block(stretches: list[Stretch], shown: Shown, after_loss: bool) -> Block:
    starts = list(accumulate([stretch.end - stretch.first for stretch in stretches], initial=0))

    def place(index: int) -> Place:
        which = bisect_right(starts, index) - 1
        return shown.place_of_number(stretches[which].first + index - starts[which])

    return Block(b"".join([stretch.text for stretch in stretches]), starts[-1], place, after_loss)
