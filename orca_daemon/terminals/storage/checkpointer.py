"""Keeping a copy of the screen in shared memory, from which the ring leads up to the present.

A daemon that takes over loads that checkpoint and replays the ring after it. So a new one is needed only
before the ring overtakes the last, and the program is paused if it ever comes close to that.
"""

import asyncio

from orca_daemon.concurrency import Tasks
from orca_daemon.terminals.logs.writer import LogWriter
from orca_daemon.terminals.output.backpressure import MARGIN
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.ring import RESIZES_KEPT, Cursor
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import Record, encode_checkpoint


class Checkpointer:
    def __init__(
        self,
        record: Record,
        memory: Memory,
        output: Output,
        tasks: Tasks,
        stored: Cursor,
        log: LogWriter | None,
    ) -> None:
        self._record = record
        self._memory = memory
        self._output = output
        self._tasks = tasks
        self._stored = stored
        self._log = log
        self._storing: asyncio.Task[None] | None = None
        self._interval = (output.ring.size - MARGIN) * 3 // 4
        if memory.descriptor is not None:
            output.pressure.hold(stored)

    def store_if_due(self) -> None:
        ring, stored = self._output.ring, self._stored
        if ring.end - stored.offset > self._interval or ring.resizes - stored.resize > RESIZES_KEPT // 2:
            self.store()

    def store(self) -> None:
        """Start on a checkpoint, unless one is under way."""
        if not self._storing and self._memory.descriptor is not None:
            self._storing = self._tasks.start(self._store())

    async def catch_up(self) -> None:
        """Return once the checkpoint is of the present screen, which must have stopped changing."""
        ring, stored = self._output.ring, self._stored
        while self._storing or (
            self._memory.descriptor is not None and (stored.offset, stored.resize) != (ring.end, ring.resizes)
        ):
            self.store()
            assert self._storing
            await self._storing

    async def _store(self) -> None:
        at, last_output = self._output.ring.latest(), self._record.last_output
        try:
            load = self._output.screen.freeze()
            if self._log:  # no replay from this checkpoint would come by the lines that have left it
                await self._log.write()
            await asyncio.to_thread(
                lambda: self._memory.store(Slot.CHECKPOINT, encode_checkpoint(load(), at, last_output))
            )
        finally:  # after a failure too, or the program would stay paused
            self._stored.offset, self._stored.resize, self._storing = at.offset, at.resize, None
            self._output.pressure.update()
        self.store_if_due()
