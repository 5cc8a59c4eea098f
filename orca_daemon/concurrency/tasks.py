"""The tasks of one owner, such as a terminal or a connection, which joins them before it goes."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from orca_daemon.protocol.errors import OrcaError

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Tasks:
    """Not an `asyncio.TaskGroup`: that needs a running task of its own for each idle terminal, and one
    failure in it would cancel all the others.
    """

    __slots__ = ("_running",)

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `work` in the background. A failure is logged, unless it is a refusal meant for a caller."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._forget)
        return task

    async def complete(self, work: Coroutine[Any, Any, T]) -> T:
        """Wait for `work`, which runs to its end even if the one who waits is cancelled."""
        return await asyncio.shield(self.start(work))

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def join(self) -> None:
        """Return once every task has ended, those that were started meanwhile included."""
        while self._running:
            await asyncio.wait(self._running)

    async def close(self) -> None:
        """Cancel and join. If the owner is cancelled meanwhile, that takes effect once they have ended."""
        self.cancel()
        interruption = None
        while self._running:
            try:
                await self.join()
            except asyncio.CancelledError as error:
                interruption = error
        if interruption:
            raise interruption

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._running.remove(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, OrcaError):
            _log.error("A task failed", exc_info=error)
