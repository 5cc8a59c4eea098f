"""The history's rows at the screen's present width."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from orca_daemon.screen.engine.frozen import freeze, is_wrapped, thaw

Rewrap = Callable[[list[bytes], int], list[bytes]]

# Compiled code holds the GIL for the whole of a call, so it gets this many rows at a time.
BATCH = 128


def batches(rows: Iterable[bytes]) -> Iterator[list[bytes]]:
    remaining = iter(rows)
    while batch := list(itertools.islice(remaining, BATCH)):
        yield batch


def last_rows(history: deque[bytes], limit: int | None, columns: int, rewrap: Rewrap) -> Iterable[bytes]:
    if limit is None:
        return itertools.chain.from_iterable(_rewrapped(list(history), columns, rewrap))
    found: deque[bytes] = deque(maxlen=limit)
    count, taken = limit, 0
    while len(found) < limit and taken < len(history):
        upwards = reversed(history)
        rows = list(itertools.islice(upwards, count))
        while is_wrapped(rows[-1]) and (above := next(upwards, None)):
            rows.append(above)
        found.clear()
        for batch in _rewrapped(rows[::-1], columns, rewrap):
            found += batch
        taken = len(rows)
        count = 2 * taken  # lines that were written on a narrower screen take fewer rows now
    return found


def _rewrapped(rows: list[bytes], columns: int, rewrap: Rewrap) -> Iterator[list[bytes]]:
    start, carried = 0, list[bytes]()
    while start < len(rows):
        end = start + BATCH
        while end < min(len(rows), start + 2 * BATCH) and is_wrapped(rows[end]):
            end += 1
        batch, carried = rewrap(carried + rows[start:end], columns), []
        if end < len(rows) and is_wrapped(rows[end]):
            # The line goes on in the next batch, which must fill up this last row.
            row = thaw(batch.pop())
            carried = [freeze(row, len(row.cells) or columns)]
        yield batch
        start = end
