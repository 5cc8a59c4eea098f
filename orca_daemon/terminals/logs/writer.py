"""Carrying a terminal's lines from its screen to its log.

The log is a reader of the transcript with a cursor, like any other, so it takes each line once. Two things
make sure that it takes them all:

- The screen holds on to the lines that leave the transcript until they are taken, after each batch of output.
- No screen is stored, in shared memory or on disk, before the lines taken from it are written. A later daemon
  starts from a stored screen, so it comes by every unwritten line again, under the same number.
"""

import asyncio
from collections import deque

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.screen import Screen, Stretch
from orca_daemon.terminals.logs.files import Logs
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.ring import Cursor

WRITE_DELAY_SECONDS = 1.0
RETRY_SECONDS = 3.0
_WRITE_BYTES = 2**20  # this much is written without delay
# Past this, the program is paused for a disk that is slow, and the oldest lines are lost to one that fails.
MAX_UNWRITTEN_BYTES = 8 * 2**20
_STRETCH_BYTES = 256  # what one costs in memory besides its text


class LogWriter:
    def __init__(self, logs: Logs, handle: str, output: Output, tasks: Tasks) -> None:
        self.files = logs.of(handle)
        self.unwritten: deque[Stretch] = deque()
        self._logs = logs
        self._output = output
        self._tasks = tasks
        self._screen: Screen | None = None  # while the program runs
        self._cursor = self.files.end
        self._unwritten_bytes = 0
        self._lock = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._hurrying = self._stopped = False
        self._brake = Cursor(-(2**62), 0)  # held, it is always about to fall off the ring

    @property
    def enabled(self) -> bool:
        return self._logs.enabled

    def start(self) -> bool:
        """Follow the live screen. Say whether that changed it, which a replay of the ring would not."""
        self._screen = self._output.screen.live
        self._screen.hold_lines()
        changed = self._screen.skip_to(self._cursor)
        self.take()
        return changed

    def take(self, *, last: bool = False) -> None:
        """Call after each batch of output, and with `last` once the program has ended."""
        if not self._screen:
            return
        for stretch in self._screen.take_lines(self._cursor, everything=last):
            self._cursor = stretch.end
            self.unwritten.append(stretch)
            self._unwritten_bytes += len(stretch.text) + _STRETCH_BYTES
        if last:
            self._screen = None
        if not self.enabled:
            self._discard()
        elif self.files.failure:
            self._drop_excess()
        elif self._unwritten_bytes >= _WRITE_BYTES and not self._hurrying:
            self._hurrying = True
            self._tasks.start(self.write())
        if self._unwritten_bytes > MAX_UNWRITTEN_BYTES:
            self._output.pressure.hold(self._brake)
        self._write_soon(WRITE_DELAY_SECONDS)

    async def write(self, *, sync: bool = False) -> None:
        """Write all that has been taken. If that fails, the terminal works on, and it is tried again."""
        try:
            async with self._lock:
                self._hurrying = False
                if self._stopped or not self.enabled:
                    self._discard()
                    self._cursor = self._cursor if self._stopped else 0  # the files are about to be removed
                    return
                latest = self._screen.stretches(self._cursor) if self._screen else ()
                text = b"".join([stretch.text for stretch in latest])
                await asyncio.to_thread(self._write, list(self.unwritten), text)
            if sync:
                await asyncio.to_thread(self.files.sync)
            self.files.failure = None
        except OrcaError as error:
            self.files.failure = error.message
            self._drop_excess()
            self._write_soon(RETRY_SECONDS)
        finally:
            while self.unwritten and self.unwritten[0].end <= self.files.end:
                self._drop_oldest()
            if self._unwritten_bytes <= MAX_UNWRITTEN_BYTES:
                self._output.pressure.release(self._brake)

    async def stop(self) -> None:
        """Return once nothing is being written and nothing more will be."""
        self._stopped = True
        if self._timer:
            self._timer.cancel()
        async with self._lock:
            pass

    def _write(self, stretches: list[Stretch], latest: bytes) -> None:
        self.files.append(stretches, self._logs.cap)
        self.files.set_latest(latest)

    def _write_soon(self, seconds: float) -> None:
        if not self._timer and not self._stopped and self.enabled:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        self._tasks.start(self.write())

    def _drop_oldest(self) -> None:
        self._unwritten_bytes -= len(self.unwritten.popleft().text) + _STRETCH_BYTES

    def _drop_excess(self) -> None:
        while self._unwritten_bytes > MAX_UNWRITTEN_BYTES:
            self._drop_oldest()

    def _discard(self) -> None:
        self.unwritten.clear()
        self._unwritten_bytes = 0


def write_now(logs: Logs, handle: str, screen: Screen, *, everything: bool = False) -> None:
    """For a terminal that is being restored: log the lines that the last daemon did not get to. It blocks."""
    files = logs.of(handle)
    stretches = screen.take_lines(files.end, everything=everything)
    try:
        if logs.enabled:
            files.append(stretches, logs.cap)
            if everything:
                files.set_latest(b"")
    except OrcaError as error:
        files.failure = error.message
