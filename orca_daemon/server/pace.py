"""Keeping a flood of small jobs from filling the event loop."""

import asyncio
import functools
import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any, TypeVar

from orca_daemon.concurrency import Share

T = TypeVar("T")

_STEPS_PER_ROUND = 32


class Pace:
    """Lets a few steps through in each round of the event loop, first come first served.

    It is for work that a `Share` cannot time, because it happens inside aiohttp or in a task not yet started.
    """

    def __init__(self) -> None:
        self._steps = asyncio.Semaphore(_STEPS_PER_ROUND)

    async def step(self) -> None:
        await self._steps.acquire()
        asyncio.get_running_loop().call_soon(self._steps.release)


@types.coroutine
def charged(share: Share, work: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
    """Like `await work`, but the time that it runs between its suspensions is charged to `share`."""
    resume: Callable[[], Any] = functools.partial(work.send, None)
    while True:
        try:
            awaited = share.charge(resume)
        except StopIteration as end:
            result: T = end.value
            return result
        try:
            resume = functools.partial(work.send, (yield awaited))
        except BaseException as error:
            resume = functools.partial(work.throw, error)
