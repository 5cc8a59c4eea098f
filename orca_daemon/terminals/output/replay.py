"""Rendering a stretch of the ring again on a blank screen, which then holds nothing from before it."""

import contextlib
import time
from collections.abc import Callable, Iterator

from orca_daemon.concurrency import SLICE_SECONDS, Share
from orca_daemon.screen import Screen
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.ring import Cursor, Resize
from orca_daemon.terminals.output.screen import feed

_STEP_BYTES = 256 * 1024  # more than one batch of reads, so that a replay gains on a flood
_PIECE_BYTES = 4096  # between looks at the clock


class Replay:
    def __init__(self, output: Output, share: Share, start: int, scrollback: int) -> None:
        ring = output.ring
        self.cursor: Cursor = ring.seek(start) or ring.earliest()
        self.missed = self.cursor.offset > start  # some of the output had left the ring
        _, cols, rows = ring.resize_at(self.cursor.resize)
        self.screen = Screen(cols, rows, scrollback, output.screen.engine)
        self._output = output
        self._share = share

    @contextlib.contextmanager
    def holding(self) -> Iterator[None]:
        """Pause the program rather than let the ring overtake this replay."""
        self._output.pressure.hold(self.cursor)
        try:
            yield
        finally:
            self._output.pressure.release(self.cursor)

    async def step(self, stop: Callable[[], int]) -> None:
        """In the caller's turn, move towards the offset `stop()` by one resize or one slice of output."""
        await self._share.turn()
        cursor, ring = self.cursor, self._output.ring
        if cursor.offset < ring.start:
            cursor.offset, self.missed = ring.start, True
        step = await self._output.fetch(cursor, min(_STEP_BYTES, max(stop() - cursor.offset, 0)))
        self._share.charge(lambda: self._render(step))
        self._output.pressure.update()

    def _render(self, step: Resize | bytes) -> None:
        if isinstance(step, Resize):
            self.screen.resize(step.cols, step.rows)
            return
        deadline = time.perf_counter() + SLICE_SECONDS
        for start in range(0, len(step), _PIECE_BYTES):
            if start and time.perf_counter() > deadline:
                self.cursor.offset -= len(step) - start  # the rest is for the next step
                break
            feed(self.screen, step[start : start + _PIECE_BYTES])
