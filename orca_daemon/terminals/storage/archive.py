"""Putting away a terminal whose program has ended, so that it costs next to no memory while nobody reads it.

Its screen and its ring move to files. Where they may not or cannot, the screen is kept compressed, the ring
stays in memory within a budget for all terminals, and the keeper's copy is what outlives a restart.
"""

import asyncio
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.screen import Engine, Screen
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.storage.checkpointer import Checkpointer
from orca_daemon.terminals.storage.memory import Memory
from orca_daemon.terminals.storage.record import Record, encode_checkpoint
from orca_daemon.terminals.storage.restore import load_ended_screen
from orca_daemon.terminals.storage.store import Store

MAX_RINGS_IN_MEMORY_BYTES = 64 * 2**20


@dataclass(slots=True)
class RingBudget:
    """The rings of ended terminals that are still in memory. Past the limit, the oldest are dropped."""

    sizes: dict[Callable[[], None], int] = field(default_factory=dict)  # by the function that drops each

    def add(self, drop: Callable[[], None], size: int) -> None:
        self.sizes[drop] = size
        while sum(self.sizes.values()) > MAX_RINGS_IN_MEMORY_BYTES:
            oldest = next(iter(self.sizes))
            del self.sizes[oldest]
            oldest()


@dataclass(slots=True, eq=False)
class Archive:
    record: Record
    memory: Memory
    output: Output
    checkpointer: Checkpointer
    disk: Store
    budget: RingBudget
    scrollback: int
    release: Callable[[], None]  # lets go of the keeper's copy
    on_disk: bool  # whether the screen is
    _stored_record: bytes = b""

    async def store(self) -> None:
        """Put the contents where the settings say. It is called again after a failure or a change."""
        record = self.record.for_disk()
        await self.checkpointer.catch_up()  # so that the keeper's copy needs none of the ring
        try:
            if self.disk.keep_contents and not self.on_disk:
                await self._move_to_disk()
            if record != self._stored_record:
                await asyncio.to_thread(self.disk.write_record, self.record.handle, record, sync=True)
                self._stored_record = record
        except OrcaError:
            if not self.on_disk:
                await self._keep_in_memory()
            raise
        if self.disk.keep_contents:
            self.release()
            self.memory.close()
        else:
            await self._keep_in_memory()

    def leave_budget(self) -> None:
        self.budget.sizes.pop(self._drop_ring, None)

    async def _move_to_disk(self) -> None:
        ring, screen, handle = self.output.ring, self.output.screen, self.record.handle
        load, at = screen.freeze(), ring.latest()
        self.leave_budget()  # or the ring could be dropped while it is being written
        await asyncio.to_thread(
            lambda: self.disk.write_screen(handle, encode_checkpoint(load(), at, self.record.last_output))
        )
        if ring.start < ring.end:
            ring.move_to(await asyncio.to_thread(self.disk.write_ring, handle, ring.image()))
        else:
            ring.forget()
        screen.put_away(partial(load_ended_screen, self.record, self.disk, self.scrollback, screen.engine))
        self.on_disk = True

    async def _keep_in_memory(self) -> None:
        ring, screen = self.output.ring, self.output.screen
        if self.on_disk or not screen.is_put_away:
            load = screen.freeze()
            packed = await asyncio.to_thread(lambda: zlib.compress(load().checkpoint(), 1))
            screen.put_away(partial(_unpack, packed, self.scrollback, screen.engine))
            self.on_disk = False
        if ring.on_disk:  # the setting has just been turned off, and the file is about to go
            ring.forget()
        elif ring.start < ring.end:
            self.budget.add(self._drop_ring, ring.end - ring.start)

    def _drop_ring(self) -> None:
        self.output.ring.forget()
        self.output.announce()
        self.memory.free_ring()


def _unpack(packed: bytes, scrollback: int, engine: Engine) -> Screen:
    return Screen.restore(zlib.decompress(packed), scrollback, engine, vetted=True)
