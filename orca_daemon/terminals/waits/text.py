"""Waiting for text: each wait joins a search, and sleeps until that finds its pattern."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from msgspec import UNSET

from orca_daemon.concurrency import Share, Tasks
from orca_daemon.protocol.terminals import WaitResult
from orca_daemon.terminals.lifecycle import Lifecycle
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.waits.lines import LiveLines
from orca_daemon.terminals.waits.pattern import Pattern
from orca_daemon.terminals.waits.search import Search, Sought

_GRACE_SECONDS = 1.0  # past the timeout, to finish looking at what was there from the start
_CELL_BYTES = 8  # what a cell of a replay's screen is reckoned to cost


class _Start(NamedTuple):
    """Waits that are equal in these can share a search."""

    share: Share
    offset: int
    with_screen: bool
    may_pause: bool


class _Running(NamedTuple):
    search: Search
    task: asyncio.Task[None]
    memory: contextlib.ExitStack  # what the search has reserved in its caller's share


class TextWaits:
    def __init__(self, life: Lifecycle, output: Output, shell: Shell) -> None:
        self._life = life
        self._output = output
        self._shell = shell
        self._live = LiveLines(output, shell.prompt)
        self._tasks = Tasks()  # the last wait to leave a search ends it, and joins it
        self._newest: dict[_Start, _Running] = {}

    async def wait(
        self,
        source: str,
        since: int | None,
        deadline: float,
        share: Share,
        *,
        with_screen: bool,
        may_pause: bool,
        give_up: Callable[[], WaitResult | float | None] | None,
    ) -> WaitResult:
        """`give_up` is asked whenever all output has been searched. A number says when to ask it again."""
        ring = self._output.ring
        start = _Start(share, ring.end if since is None else since, with_screen, may_pause)
        await share.turn()
        async with self._joined(start, source) as ((search, task, _), sought):
            search.eager |= give_up is not None
            while not (sought.found or task.done()):
                pause = share.charge(give_up) if give_up and search.searched_to == ring.end else None
                if isinstance(pause, WaitResult):
                    return pause
                grace = 0 if search.looked else _GRACE_SECONDS
                if not await search.progress.wait_before(deadline + grace, pause):
                    break
            if sought.found:
                return sought.found
            truncated = search.missed or (since is not None and since < ring.start)
            if task.done():
                task.result()
            return WaitResult(
                satisfied=False, reason="exited" if task.done() else "timeout", truncated=truncated or UNSET
            )

    @contextlib.asynccontextmanager
    async def _joined(self, start: _Start, source: str) -> AsyncIterator[tuple[_Running, Sought]]:
        running = self._newest.get(start)
        if running is None or running.search.begun:
            running = self._newest[start] = self._start(start)
        search, task, memory = running
        try:
            if source not in search.sought:
                pattern = start.share.charge(lambda: Pattern(source))
                memory.enter_context(start.share.reserve(pattern.memory, "another pattern"))
                search.sought[source] = Sought(pattern)
            sought = search.sought[source]
            sought.waits += 1
            try:
                yield running, sought
            finally:
                sought.waits -= 1
                if not sought.waits:
                    del search.sought[source]
        finally:
            if not search.sought:
                if self._newest.get(start) is running:
                    del self._newest[start]
                memory.close()
                task.cancel()
                await asyncio.wait([task])

    def _start(self, start: _Start) -> _Running:
        memory, (cols, rows) = contextlib.ExitStack(), self._output.ring.dimensions
        memory.enter_context(start.share.reserve(cols * rows * _CELL_BYTES, "another text wait"))
        search = Search(self._life, self._output, self._shell, self._live, start.share)
        task = self._tasks.start(
            search.run(start.offset, with_screen=start.with_screen, may_pause=start.may_pause)
        )
        task.add_done_callback(lambda _: search.progress.announce())
        return _Running(search, task, memory)
