"""A terminal's output as its readers see it: the ring, the screen, and word of each change."""

import asyncio
import dataclasses
import time
from collections.abc import Callable

from orca_daemon.concurrency import Changes
from orca_daemon.terminals.output.backpressure import BackPressure
from orca_daemon.terminals.output.ring import Cursor, Resize, Ring
from orca_daemon.terminals.output.screen import KeptScreen


class Output:
    def __init__(self, ring: Ring, screen: KeptScreen, changes: Changes) -> None:
        self.ring = ring
        self.screen = screen
        self.pressure = BackPressure(ring)
        self.changes = changes
        # Called at each change, before the event loop goes on: waking a task would delay every echo.
        self.followers: dict[Callable[[bytes], None], None] = {}
        # Called with the offset of each piece of output, just after the screen has parsed it.
        self.on_parsed: Callable[[int], None] | None = None
        self.last_time = time.monotonic()  # of the latest output

    def call_followers(self, newest: bytes = b"") -> None:
        """`newest` is how the ring ends, if the caller has that at hand. It saves reading the ring."""
        for follower in self.followers:
            follower(newest)

    def announce(self) -> None:
        self.call_followers()
        self.changes.announce()

    def resize(self, cols: int, rows: int) -> None:
        self.ring.resize(cols, rows)
        self.screen.live.resize(cols, rows)
        self.announce()

    async def fetch(self, cursor: Cursor, limit: int) -> Resize | bytes:
        """Like `Ring.advance`, but a ring that has moved to disk is read in a thread."""
        if not self.ring.on_disk:
            return self.ring.advance(cursor, limit)
        moved = dataclasses.replace(cursor)
        try:
            step = await asyncio.to_thread(self.ring.advance, moved, limit)
        except OSError:  # the file has gone, so the reader finds that it has fallen off the ring
            self.ring.forget()
            return b""
        if cursor.offset < self.ring.start:  # another reader found that out meanwhile
            return b""
        cursor.offset, cursor.resize = moved.offset, moved.resize
        return step
