"""A terminal's own screen. Output is parsed as it arrives, so the screen is always at the end of the ring."""

import logging
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from orca_daemon.concurrency import Share
from orca_daemon.screen import Engine, Screen
from orca_daemon.terminals.output.ring import Cursor, Ring

T = TypeVar("T")

_LIGHT_CELLS = 30_000

_log = logging.getLogger(__name__)


class Snapshot(NamedTuple):
    ansi: str
    at: Cursor
    cols: int
    rows: int


def is_heavy(screen: Screen, history: int | None = None) -> bool:
    """Whether going over the screen and that many rows of history (default: all) belongs in a thread."""
    rows = screen.history_rows if history is None else min(history, screen.history_rows)
    return (screen.rows + rows) * screen.cols > _LIGHT_CELLS


def feed(screen: Screen, data: bytes) -> None:
    try:
        screen.feed(data)
    except Exception:  # a fault in the emulator costs a piece of the screen, not the terminal
        _log.exception("The screen failed on some output")


class KeptScreen:
    """While the program runs the screen is `live`. After that it is put away, and loaded for each reader."""

    def __init__(self, ring: Ring, screen: Screen | Callable[[], Screen], engine: Engine) -> None:
        self.engine = engine  # for every screen that renders this terminal's output
        self._ring = ring
        self._screen = screen
        self._fingerprint = (-1, 0)  # the offset at which it was taken, and its value

    @property
    def live(self) -> Screen:
        assert isinstance(self._screen, Screen)
        return self._screen

    @property
    def is_put_away(self) -> bool:
        return not isinstance(self._screen, Screen)

    def put_away(self, load: Callable[[], Screen]) -> None:
        """Free the screen's memory. `load` is called in a thread."""
        self._screen = load

    def freeze(self) -> Callable[[], Screen]:
        """Return a function for a thread to call, which gives the screen as it is now."""
        if not isinstance(self._screen, Screen):
            return self._screen
        copy = self._screen.copy()
        return lambda: copy

    async def inspect(self, share: Share, action: Callable[[Screen], T], history: int | None) -> T:
        """Run `action`, which goes over the screen and that many rows of history, in the caller's turn."""
        return await self._inspect(share, lambda screen, _: action(screen), history)

    async def snapshot(self, share: Share, scrollback: int | None) -> Snapshot:
        def take(screen: Screen, at: Cursor) -> Snapshot:
            # A snapshot leaves out an unfinished sequence, so the stream must carry on from its start.
            at.offset = max(at.offset - screen.pending, min(self._ring.start, at.offset))
            return Snapshot(screen.snapshot(scrollback), at, screen.cols, screen.rows)

        return await self._inspect(share, take, scrollback)

    def fingerprint(self) -> int:
        """A number that changes when the look of the live screen does. All waits share one computation."""
        if self._fingerprint[0] != self._ring.end:
            self._fingerprint = self._ring.end, self.live.fingerprint()
        return self._fingerprint[1]

    async def _inspect(self, share: Share, action: Callable[[Screen, Cursor], T], history: int | None) -> T:
        def prepare_thread() -> Callable[[], T]:
            load, at = self.freeze(), self._ring.latest()
            return lambda: action(load(), at)

        await share.turn()
        if isinstance(screen := self._screen, Screen) and not is_heavy(screen, history):
            return share.charge(lambda: action(screen, self._ring.latest()))
        return await share.run_in_thread(prepare_thread)
