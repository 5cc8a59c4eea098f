"""One caller's fair share of the daemon: time on the event loop, a thread, and memory.

Costly work is done through its caller's share. However much a caller asks for, it gets about one slice of
each round of the event loop and one thread, so its work queues behind its own and not in front of another's.
"""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from orca_daemon.protocol.errors import OrcaError

T = TypeVar("T")

SLICE_SECONDS = 0.002
_TURN_SECONDS = 0.00002  # about what it costs to wake a task, which no clock here sees
_LONGEST_REST_SECONDS = 0.25
_WOKEN_PER_ROUND = 64  # waking thousands, only for most of them to queue again, would itself stall the loop

# Apart from the loop's default threads, so that saving and spawning never queue behind a caller's work.
_threads = ThreadPoolExecutor(32, "orca-share")


class Share:
    def __init__(self, memory_limit: int) -> None:
        # Held across work that has several steps and keeps something large between them, so that this
        # caller has only one such thing at a time.
        self.alone = asyncio.Lock()
        self._memory_limit = memory_limit
        self._spent = 0.0  # in this round of the event loop
        self._round_ends = False  # whether `_next_round` is scheduled
        self._queue: deque[asyncio.Future[None]] = deque()
        self._woken_early: list[asyncio.Future[None]] = []  # they found the slice spent, and keep their place
        self._thread = asyncio.Lock()
        self._reserved = 0

    # Time on the event loop

    @property
    def has_time(self) -> bool:
        return self._spent < SLICE_SECONDS

    def charge(self, work: Callable[[], T]) -> T:
        """Do `work` now, and count its time against this round's slice."""
        began = time.perf_counter()
        try:
            return work()
        finally:
            self._spend(time.perf_counter() - began)

    async def turn(self) -> None:
        """Return once this caller may do a slice of work: at once, unless it has used up this round's."""
        if self._queue or not self.has_time:
            await self._queue_up(self._queue.append)
            while not self.has_time:
                await self._queue_up(self._woken_early.append)
        self._spend(_TURN_SECONDS)

    async def run(self, work: Callable[[], T]) -> T:
        """Do `work`, which takes about a slice at most, on the event loop once it is this caller's turn."""
        await self.turn()
        return self.charge(work)

    def _spend(self, seconds: float) -> None:
        self._spent += seconds
        if self._spent > SLICE_SECONDS / 4:  # a lone echo should not cost the loop another round
            self._end_round_soon()

    async def _queue_up(self, join: Callable[[asyncio.Future[None]], None]) -> None:
        join(turn := asyncio.get_running_loop().create_future())
        self._end_round_soon()
        await turn

    def _end_round_soon(self) -> None:
        if not self._round_ends:
            self._round_ends = True
            asyncio.get_running_loop().call_soon(self._next_round)

    def _next_round(self) -> None:
        if (
            self._spent > 4 * SLICE_SECONDS
        ):  # work that could not be sliced is paid for by sitting out as long
            asyncio.get_running_loop().call_later(min(self._spent, _LONGEST_REST_SECONDS), self._next_round)
            self._spent = SLICE_SECONDS
            return
        self._spent, self._round_ends = 0.0, False
        self._queue.extendleft(reversed(self._woken_early))
        self._woken_early.clear()
        for _ in range(min(len(self._queue), _WOKEN_PER_ROUND)):
            if not (turn := self._queue.popleft()).done():
                turn.set_result(None)
        if self._queue:
            self._end_round_soon()

    # A thread

    async def run_in_thread(self, prepare: Callable[[], Callable[[], T]]) -> T:
        """Once this caller's thread is free, call `prepare` on the loop and what it returns in the thread.

        `prepare` copies what the thread will need. It waits too, so that queued work holds no copies.
        """
        await self._thread.acquire()
        try:
            job = asyncio.get_running_loop().run_in_executor(_threads, await self.run(prepare))
        except BaseException:
            self._thread.release()
            raise
        # A thread cannot be cancelled, so it stays taken until its work is done.
        job.add_done_callback(lambda _: self._thread.release())
        return await asyncio.shield(job)

    # Memory

    @contextlib.contextmanager
    def reserve(self, size: int, what: str) -> Iterator[None]:
        """Count `size` bytes as held by this caller while the block runs, or refuse them."""
        if self._reserved + size > self._memory_limit:
            raise OrcaError(
                "limit_exceeded",
                f"There is no room for {what}: the limit is {self._memory_limit // 2**20} MiB for one "
                "caller's text waits and subscriptions. End some of them.",
            )
        self._reserved += size
        try:
            yield
        finally:
            self._reserved -= size
