"""The reader of the ring that keeps a terminal's screen.

Output that can change more than text (a title, a mode, a query) is parsed promptly. Plain text is left
until someone looks or much has piled up, because most of a flood can then be skipped unseen.

Only this reader's task touches the screen. Others hand it a job, which runs at its place in the stream.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

from orca_daemon.screen import Screen
from orca_daemon.terminals.feeding import SLICE_SECONDS, feed_slice, is_heavy
from orca_daemon.terminals.flow import MARGIN, Flow
from orca_daemon.terminals.pulse import background
from orca_daemon.terminals.ring import RESIZES_KEPT, Cursor, Ring

T = TypeVar("T")

_MAX_LAG = 256 * 1024  # of output that cannot be skipped; beyond it the program is paused
_MAX_JOBS = 1024  # likewise
_MIN_SKIP = 64 * 1024

_log = logging.getLogger(__name__)


class Owner(Protocol):
    def on_parsed(self, screen: Screen) -> None: ...

    def store_checkpoint(self, screen: Screen, at: Cursor) -> object:
        """May be called in a thread."""


class _Job(NamedTuple):
    at: Cursor
    action: Callable[[Screen], Any]
    whole: bool  # it may go over all of the history
    result: asyncio.Future[Any] | None


class Parser:
    def __init__(self, ring: Ring, flow: Flow, screen: Screen, cursor: Cursor, owner: Owner) -> None:
        self.cursor = cursor
        self._ring = ring
        self._flow = flow
        self._screen = screen
        self._owner = owner
        self._jobs: deque[_Job] = deque()
        self._task: asyncio.Task[None] | None = None
        # Output from `_rich_start` to `_rich_end` is not all plain.
        self._rich_start, self._rich_end = cursor.offset, ring.end
        self._skip_tried_at = 0
        self._lazy_bytes = (ring.size // 2 - MARGIN) * 2 // 3
        self._checkpoint = Cursor(cursor.offset, cursor.resize)
        flow.hold(self._checkpoint)

    def note_rich(self, start: int, end: int) -> None:
        if self._rich_end <= self.cursor.offset:
            self._rich_start = start
        self._rich_end = end

    def schedule(self, offset: int, action: Callable[[Screen], None]) -> None:
        """Run `action` at exactly `offset`, which lies in the output that has just come."""
        self._jobs.append(_Job(Cursor(offset, self._ring.resizes), action, False, None))

    def wake(self) -> None:
        if not self._task and self._has_work():
            self._task = background(self._run())
        self._update_flow()

    async def inspect(self, action: Callable[[Screen], T], *, whole: bool = False) -> T:
        """Run `action` once all output so far is parsed. With `whole` that may be in a thread."""
        at = self._ring.latest()
        if not self._task and self._reached(at) and not (whole and is_heavy(self._screen)):
            return action(self._screen)
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.append(_Job(at, action, whole, result))
        self.wake()
        return await result

    async def catch_up(self) -> None:
        """Return once all but plain text is parsed: modes and title are right, and queries answered."""
        if self._task:
            await self.inspect(lambda _: None)

    def close(self) -> None:
        self._screen = Screen(1, 1, 0)

    def _reached(self, at: Cursor) -> bool:
        return self.cursor.offset >= at.offset and self.cursor.resize >= at.resize

    def _has_work(self) -> bool:
        lag = self._ring.end - self.cursor.offset
        return bool(
            self._jobs
            or self.cursor.offset < self._rich_end
            or self.cursor.resize < self._ring.resizes
            or lag > (self._lazy_bytes if self._screen.can_fast_forward else 0)
        )

    def _update_flow(self) -> None:
        slow = 0
        if self._task and not self._screen.can_fast_forward:
            slow = self._ring.end - self.cursor.offset
        elif self.cursor.offset < self._rich_end:
            slow = self._rich_end - max(self._rich_start, self.cursor.offset)
        self._flow.set_overloaded(slow > _MAX_LAG or len(self._jobs) > _MAX_JOBS)

    async def _run(self) -> None:
        try:
            rested = time.perf_counter()
            while self._has_work():
                if self._jobs and self._reached(self._jobs[0].at):
                    await self._do(self._jobs.popleft())
                    if (
                        time.perf_counter() - rested > SLICE_SECONDS
                    ):  # a flood of queries has no output to parse
                        await asyncio.sleep(0)
                        rested = time.perf_counter()
                else:
                    await self._parse()
                    rested = time.perf_counter()
                self._update_flow()
        finally:
            self._task = None

    async def _parse(self) -> None:
        stop = self._jobs[0].at.offset if self._jobs else self._ring.end
        try:
            if not self._skip(stop):
                await feed_slice(self._screen, self._ring, self.cursor, stop)
        except Exception:  # a fault in the emulator costs one slice of the screen, not the terminal
            _log.exception("the screen failed on some output")
        self._owner.on_parsed(self._screen)
        if (
            self.cursor.offset - self._checkpoint.offset > self._ring.size // 2
            or self.cursor.resize - self._checkpoint.resize > RESIZES_KEPT // 2
        ):
            await self._call(lambda screen: self._owner.store_checkpoint(screen, self.cursor), whole=True)
            self._checkpoint.offset, self._checkpoint.resize = self.cursor.offset, self.cursor.resize

    def _skip(self, stop: int) -> bool:
        """Fast-forward. The screen is then unfit to look at before `stop`, where the next job is."""
        start = self.cursor.offset
        stop = min(
            stop, self._ring.run_end(self.cursor), self._rich_start if start < self._rich_end else stop
        )
        # Each try goes over the whole backlog, so it must have grown by a fair share since the last.
        fresh = stop - max(start, self._skip_tried_at)
        if fresh < max(_MIN_SKIP, (stop - start) // 4) or not self._screen.can_fast_forward:
            return False
        self._skip_tried_at = stop
        self.cursor.offset += self._screen.fast_forward(self._ring.read(start, stop))
        return self.cursor.offset > start

    async def _call(self, action: Callable[[Screen], T], *, whole: bool) -> T:
        if whole and is_heavy(self._screen):
            return await asyncio.to_thread(action, self._screen)
        return action(self._screen)

    async def _do(self, job: _Job) -> None:
        if job.result and job.result.cancelled():
            return
        try:
            value = await self._call(job.action, whole=job.whole)
        except Exception as error:
            if job.result is None:
                _log.exception("the screen failed on a scheduled job")
            elif not job.result.done():
                job.result.set_exception(error)
        else:
            if job.result and not job.result.done():
                job.result.set_result(value)
