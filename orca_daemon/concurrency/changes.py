"""Sleeping until something has changed."""

import asyncio
import time
from collections.abc import Callable


class Changes:
    """`announce` wakes whoever is waiting at that moment, and each of them checks its own condition.

    An `asyncio.Event` would need someone to clear it, and an `asyncio.Condition` cannot be notified from a
    plain callback.
    """

    __slots__ = ("_waiters",)

    def __init__(self) -> None:
        self._waiters: set[asyncio.Future[None]] = set()

    def announce(self) -> None:
        for waiter in self._waiters:
            _wake(waiter)
        self._waiters.clear()

    async def wait(self, timeout: float | None = None) -> None:
        """Return at the next change, or when the time is up."""
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        timer = None if timeout is None else loop.call_later(max(timeout, 0.001), _wake, waiter)
        self._waiters.add(waiter)
        try:
            await waiter
        finally:
            self._waiters.discard(waiter)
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
