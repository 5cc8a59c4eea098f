"""Feeding screens in slices short enough that the event loop stays responsive."""

import asyncio
import time
import weakref

from orca_daemon.screen import Screen
from orca_daemon.terminals.ring import Cursor, Resize, Ring

SLICE_SECONDS = 0.001
_PIECE_BYTES = 2048  # between looks at the clock
_LIGHT_CELLS = 30_000

_turns: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = weakref.WeakKeyDictionary()


def is_heavy(screen: Screen) -> bool:
    """Whether going over the whole screen and its history belongs in a thread."""
    return (screen.rows + screen.history_rows) * screen.cols > _LIGHT_CELLS


async def feed_slice(screen: Screen, ring: Ring, cursor: Cursor, stop: int) -> None:
    """Move `cursor` towards `stop` by one resize, or one slice of output.

    All screens take turns, so a turn of the loop has one slice however many terminals are busy.
    """
    loop = asyncio.get_running_loop()
    step: Resize | bytes = b""
    async with _turns.get(loop) or _turns.setdefault(loop, asyncio.Lock()):
        cursor.offset = max(cursor.offset, ring.start)  # for a reader that may not pause the program
        deadline = time.perf_counter() + SLICE_SECONDS
        while step := ring.advance(cursor, min(_PIECE_BYTES, max(stop - cursor.offset, 0))):
            if isinstance(step, Resize):
                break
            screen.feed(step)
            if cursor.offset >= stop or time.perf_counter() > deadline:
                break
        await asyncio.sleep(0)
    if isinstance(step, Resize) and (step.cols, step.rows) != (screen.cols, screen.rows):
        if is_heavy(screen):
            await asyncio.to_thread(screen.resize, step.cols, step.rows)
        else:
            screen.resize(step.cols, step.rows)
