"""Small asyncio tools that the rest of the package shares."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_log = logging.getLogger(__name__)
_running: set[asyncio.Task[Any]] = set()


class Pulse:
    """Wakes whoever waits now. Unlike an `asyncio.Event` it has no state for several waiters to share."""

    __slots__ = ("_waiters",)

    def __init__(self) -> None:
        self._waiters: set[asyncio.Future[None]] = set()

    def fire(self) -> None:
        for waiter in self._waiters:
            _wake(waiter)

    async def wait(self, timeout: float | None = None) -> None:
        """Return at the next pulse, or when the time is up."""
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        timer = None if timeout is None else loop.call_later(max(timeout, 0.001), _wake, waiter)
        self._waiters.add(waiter)
        try:
            await waiter
        finally:
            self._waiters.remove(waiter)
            if timer:
                timer.cancel()

    async def wait_before(self, deadline: float, timeout: float | None = None) -> bool:
        """Like `wait`, but never past `deadline` (monotonic time). False if that has already passed."""
        left = deadline - time.monotonic()
        if left > 0:
            await self.wait(left if timeout is None else min(left, timeout))
        return left > 0

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.wait()


def _wake(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_result(None)


def background(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Start a task that nobody has to await: it is kept alive, and a failure is logged."""
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_finished)
    return task


def _finished(task: asyncio.Task[Any]) -> None:
    _running.remove(task)
    if not task.cancelled() and (error := task.exception()):
        _log.error("a background task failed", exc_info=error)
