"""One notifier's unsent news. Nothing waits for it, and its trouble shows in `status.get`."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from orca_daemon.concurrency import Tasks
from orca_daemon.notify.news import News

MAX_AT_ONCE = 4
BURST = 8  # for one terminal. Past it only the newest is sent, after a pause
PAUSE_SECONDS = 5.0
SLOW_SECONDS = 2.0
TIMEOUT_SECONDS = 20.0
RETRY_SECONDS = (2.0, 15.0)


class DeliveryError(Exception):
    """Its text goes into `status.get`, so it quotes no command, address or output."""

    def __init__(self, cause: str, *, temporary: bool = False) -> None:
        super().__init__(cause)
        self.temporary = temporary


class Outbox:
    """Each terminal's news leaves in order, and several terminals' at once."""

    def __init__(self, deliver: Callable[[News], Awaitable[None]], tasks: Tasks) -> None:
        self._deliver = deliver
        self._tasks = tasks
        self._unsent: dict[str, deque[News]] = {}  # by handle, for as long as a task sends them
        self._workers: set[asyncio.Task[None]] = set()
        self._turn = asyncio.Semaphore(MAX_AT_ONCE)
        self._under_way: list[float] = []  # when each delivery began
        self._failure: str | None = None  # of the last delivery that ended

    @property
    def trouble(self) -> str | None:
        if self._under_way and (seconds := time.monotonic() - self._under_way[0]) > SLOW_SECONDS:
            return f"is slow: a notification has been under way for {seconds:.0f} seconds"
        return self._failure

    def add(self, handle: str, news: News) -> None:
        if handle not in self._unsent:
            self._unsent[handle] = deque(maxlen=BURST)
            self._workers.add(worker := self._tasks.start(self._send_all(handle)))
            worker.add_done_callback(self._workers.remove)
        self._unsent[handle].append(news)

    def close(self) -> None:
        for worker in self._workers:
            worker.cancel()

    async def try_once(self, news: News) -> None:
        async with self._turn:
            self._under_way.append(began := time.monotonic())
            try:
                try:
                    async with asyncio.timeout(TIMEOUT_SECONDS):
                        await self._deliver(news)
                except TimeoutError:
                    raise DeliveryError(f"it timed out after {TIMEOUT_SECONDS:g} seconds") from None
            except DeliveryError as error:
                self._failure = f"failed: {error}"
                raise
            finally:
                self._under_way.remove(began)
            seconds = time.monotonic() - began
            slow = f"is slow: the last notification took {seconds:.0f} seconds"
            self._failure = slow if seconds > SLOW_SECONDS else None

    async def _send_all(self, handle: str) -> None:
        unsent, sent = self._unsent[handle], 0
        try:
            while unsent:
                if sent < BURST:
                    news = unsent.popleft()
                else:
                    await asyncio.sleep(PAUSE_SECONDS)
                    news = unsent.pop()
                    unsent.clear()
                await self._send(news)
                sent += 1
        finally:
            del self._unsent[handle]

    async def _send(self, news: News) -> None:
        for pause in (*RETRY_SECONDS, None):
            try:
                return await self.try_once(news)
            except DeliveryError as error:
                if pause is None or not error.temporary:
                    return None
            await asyncio.sleep(pause)
        return None
