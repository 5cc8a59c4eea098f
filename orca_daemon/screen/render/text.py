"""What a person could scroll through, as text."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from orca_daemon.screen.engine.emulator import Emulator
from orca_daemon.screen.engine.frozen import is_wrapped
from orca_daemon.screen.engine.row import EMPTY
from orca_daemon.screen.engine.style import SIZE
from orca_daemon.screen.engine.transcript import Lines


def last_lines(emulator: Emulator, limit: int | None, text_of: Callable[[bytes], str]) -> Lines:
    history = emulator.main.history
    shown = ((row.render(), row.wrapped) for row in reversed(emulator.page.rows))
    kept = ((text_of(row), is_wrapped(row)) for row in reversed(history.items))
    parts = (itertools.chain(shown, kept),) if emulator.page is emulator.main else (shown, kept)
    upwards = itertools.dropwhile(lambda text: not text, itertools.chain.from_iterable(map(_join, parts)))
    found = list(itertools.islice(upwards, limit))
    limited = next(upwards, None) is not None
    return Lines(found[::-1], emulator.transcript.next_cursor, history.dropped > 0, limited)


def _join(upwards: Iterable[tuple[str, bool]]) -> Iterator[str]:
    """Join rows, which come bottom first with whether each is wrapped, into logical lines."""
    line: list[str] = []
    for text, wrapped in upwards:
        line.append(text)
        if not wrapped:
            yield "".join(reversed(line)).rstrip(" ")
            line = []
    if line:
        yield "".join(reversed(line)).rstrip(" ")


def fingerprint(emulator: Emulator) -> int:
    looks = []
    for row in emulator.page.rows:
        count = len(row.ends)
        while count and row.ends[count - 1] >= emulator.columns:
            count -= 1
        runs = bytes(row.ends[:count]) + row.styles[: (count + 1) * SIZE]
        looks.append((row.cells.replace(EMPTY, " ").rstrip(" "), runs, bytes(row.marks)))
    return hash(tuple(looks))
