"""Pausing a program for the few readers that must not fall off its ring.

A paused program's PTY is not read, so the program blocks once that is full.
"""

from collections.abc import Callable

from orca_daemon.terminals.output.ring import Cursor, Ring

# Output that may still arrive after we ask for a pause: the rest of a batch, then the program's last output.
MARGIN = 384 * 1024


class BackPressure:
    def __init__(self, ring: Ring) -> None:
        self._ring = ring
        self._set_paused: Callable[[bool], None] | None = None
        self._holds: set[Cursor] = set()
        self._safe_until = 0  # no hold is in danger before the ring ends here, so most batches look at none
        self._paused = False

    def start(self, set_paused: Callable[[bool], None]) -> None:
        """Take charge of a PTY that is being read. Holds that were placed earlier apply at once."""
        self._set_paused = set_paused
        self.update()

    def stop(self) -> None:
        """Pause for good."""
        if self._set_paused:
            self._set_paused(True)
            self._set_paused = None

    def hold(self, cursor: Cursor) -> None:
        """Keep the output from `cursor` on in the ring, wherever its reader moves it."""
        self._holds.add(cursor)
        self._safe_until = 0
        self.update()

    def release(self, cursor: Cursor) -> None:
        self._holds.discard(cursor)
        self.update()

    def update(self) -> None:
        """Call after the ring has grown or a held cursor has moved."""
        end = self._ring.end
        if end >= self._safe_until:
            slowest = min((cursor.offset for cursor in self._holds), default=end)
            self._safe_until = slowest + self._ring.size - MARGIN
        paused = end >= self._safe_until
        if paused != self._paused and self._set_paused:
            self._paused = paused
            self._set_paused(paused)
