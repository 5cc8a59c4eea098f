"""Pausing a program for the few readers that may not fall off its ring."""

from collections.abc import Callable

from orca_daemon.terminals.ring import Cursor, Ring

# What may still arrive once we have asked for a pause: the rest of a batch, then the last output.
MARGIN = 384 * 1024


class Flow:
    def __init__(self, ring: Ring, set_paused: Callable[[bool], None]) -> None:
        self._ring = ring
        self._set_paused = set_paused
        self._holds: set[Cursor] = set()
        self._safe_until = 0  # up to this end no hold is in danger, so most batches look at none
        self._overloaded = False
        self._stopped = False
        self._paused = False

    def hold(self, cursor: Cursor) -> None:
        self._holds.add(cursor)
        self._safe_until = 0
        self.update()

    def release(self, cursor: Cursor) -> None:
        self._holds.discard(cursor)
        self.update()

    def set_overloaded(self, overloaded: bool) -> None:
        """The parser has more work than a read should have to wait for."""
        self._overloaded = overloaded
        self.update()

    def stop(self) -> None:
        self._stopped = True
        self.update()

    def update(self) -> None:
        """Call after the ring has grown or a held cursor has moved."""
        end = self._ring.end
        if end >= self._safe_until:
            slowest = min((cursor.offset for cursor in self._holds), default=end)
            self._safe_until = slowest + self._ring.size - MARGIN
        paused = self._stopped or self._overloaded or end >= self._safe_until
        if paused != self._paused:
            self._paused = paused
            self._set_paused(paused)
