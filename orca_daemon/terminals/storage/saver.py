"""Keeping one terminal on disk, so that it can be read after a reboot.

A save writes what has changed: the record if it differs, and the new output as an entry in the journal. The
whole screen is written only when that is about as cheap, or when the journal has grown long.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

import msgspec

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.logs.writer import LogWriter
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.ring import Cursor
from orca_daemon.terminals.storage import journal
from orca_daemon.terminals.storage.archive import Archive
from orca_daemon.terminals.storage.commands import Commands
from orca_daemon.terminals.storage.launch import StoredLaunch
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import Record, encode_checkpoint
from orca_daemon.terminals.storage.store import Store

SAVE_DELAY_SECONDS = 3.0  # leaves two for the save itself, as a stored screen is at most five seconds old
_LONGEST_RETRY_SECONDS = 30.0
_SMALL_SCREEN_BYTES = 64 * 1024  # a smaller screen counts as this large, since replacing a file costs too
_JOURNAL_SCREENS = 4  # the journal may hold this many times the screen's size


class Saver:
    def __init__(
        self,
        record: Record,
        launch: StoredLaunch,
        memory: Memory,
        output: Output,
        store: Store,
        tasks: Tasks,
        log: LogWriter | None,
        commands: Commands,
    ) -> None:
        self.failure: str | None = None  # of the latest save
        self.launch_saved = False
        self._record = record
        self._launch = launch
        self._memory = memory
        self._output = output
        self._store = store
        self._tasks = tasks
        self._log = log
        self._commands = commands
        self._stored_commands = 0  # their revision
        self._archive: Archive | None = None
        self._lock = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._retry_seconds = SAVE_DELAY_SECONDS
        self._stopped = False
        self._stored_record = b""
        self._stored: Cursor | None = None  # how far the screen and the journal on disk reach
        self._screen_bytes = self._journal_bytes = 0

    @property
    def is_due(self) -> bool:
        """Whether something has changed since the last save, or that save has failed."""
        return self._timer is not None

    def record_changed(self) -> None:
        self._memory.store_record(self._record)
        self.save_soon()

    def launch_changed(self) -> None:
        """A conversation changes seldom, and a reboot must not take it back, so it is written at once."""
        self._memory.store(Slot.LAUNCH, msgspec.json.encode(self._launch))
        self.launch_saved = False
        self._tasks.start(self.save_record())

    def save_soon(self, delay: float | None = None) -> None:
        if not self._timer and not self._stopped:
            seconds = SAVE_DELAY_SECONDS if delay is None else delay
            self._timer = asyncio.get_running_loop().call_later(
                seconds, lambda: self._tasks.start(self.save())
            )

    def use_archive(self, archive: Archive) -> None:
        """The program has ended, so every save from now on is the archive's."""
        self._archive = archive

    async def save_record(self) -> None:
        """Write the record and the launch now, without waiting for the disk. The next `save` does wait."""
        self.record_changed()
        await self._attempt(self._write_both)

    async def save(self) -> None:
        """Store what has changed. If that fails, the terminal works on, and the save is tried again."""
        self._cancel_timer()
        await self._attempt(self._save_all)

    @contextlib.asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """Move none of the contents meanwhile. If they were in the budget, the next save puts them back."""
        async with self._lock:
            if self._archive:
                self._archive.leave_budget()
            yield

    async def stop(self) -> None:
        """Return once nothing is being written and nothing more will be."""
        self._stopped = True
        self._cancel_timer()
        async with self._lock:
            if self._archive:
                self._archive.leave_budget()
        if self._log:
            await self._log.stop()

    async def _attempt(self, save: Callable[[], Awaitable[None]]) -> None:
        async with self._lock:
            if self._stopped:
                return
            try:
                await save()
            except OrcaError as error:
                # A journal may now end in half an entry, so the next save starts afresh.
                self.failure, self._stored, self._stored_record = error.message, None, b""
                self.save_soon(self._retry_seconds)
                self._retry_seconds = min(self._retry_seconds * 2, _LONGEST_RETRY_SECONDS)

    async def _save_all(self) -> None:
        self._memory.store_record(self._record)  # for the time of the last output
        await self._write_commands()
        if self._archive:
            await self._write_log()
            await self._archive.store()
        else:
            await self._write_record(sync=True)
            await self._save_screen()
        await self._write_launch(sync=True)
        self.failure, self._retry_seconds = None, SAVE_DELAY_SECONDS

    async def _write_both(self) -> None:
        await self._write_record(sync=False)
        await self._write_launch(sync=False)

    async def _write_launch(self, *, sync: bool) -> None:
        launch = self._launch
        if not self._store.keep_contents:
            self.launch_saved = False
        elif not self.launch_saved and (launch.params or launch.agent):
            self.launch_saved = sync  # before the write, since it may change again meanwhile
            try:
                handle, data = self._record.handle, msgspec.json.encode(launch)
                await asyncio.to_thread(self._store.write_launch, handle, data, sync=sync)
            except OrcaError:
                self.launch_saved = False
                raise

    async def _write_record(self, *, sync: bool) -> None:
        if (record := self._record.for_disk()) != self._stored_record:
            await asyncio.to_thread(self._store.write_record, self._record.handle, record, sync=sync)
            self._stored_record = record if sync else b""

    async def _write_commands(self) -> None:
        revision = self._commands.revision if self._store.keep_contents else 0
        if revision and revision != self._stored_commands:
            await asyncio.to_thread(self._store.write_commands, self._record.handle, self._commands.encode())
        self._stored_commands = revision

    async def _save_screen(self) -> None:
        handle, last_output, ring = self._record.handle, self._record.last_output, self._output.ring
        stored, now = self._stored, ring.latest()
        if not self._store.keep_contents:
            self._stored = None
            await self._write_log()  # which now only waits for a write that is under way
            return
        if stored and (stored.offset, stored.resize) == (now.offset, now.resize):
            return
        if (
            stored
            and self._fits_journal(stored, now)
            and (entry := journal.entry_since(ring, stored, last_output))
        ):
            await self._write_log()
            await asyncio.to_thread(self._store.extend_journal, handle, entry)
            self._journal_bytes += _journal_cost(stored, now)
        else:
            load = self._output.screen.freeze()
            await self._write_log()

            def write() -> int:
                self._store.write_screen(handle, checkpoint := encode_checkpoint(load(), now, last_output))
                return len(checkpoint)

            self._screen_bytes, self._journal_bytes = await asyncio.to_thread(write), 0
        self._stored = now

    async def _write_log(self) -> None:
        """Call between copying the screen and storing it, so that the lines which have left it are safe."""
        if self._log:
            await self._log.write(sync=True)

    def _fits_journal(self, start: Cursor, end: Cursor) -> bool:
        cost, screen = _journal_cost(start, end), max(self._screen_bytes, _SMALL_SCREEN_BYTES)
        return cost <= screen and self._journal_bytes + cost <= screen * _JOURNAL_SCREENS

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


def _journal_cost(start: Cursor, end: Cursor) -> int:
    """About what it takes to replay that stretch, in bytes of output. A resize counts as a screenful."""
    return end.offset - start.offset + (end.resize - start.resize) * 4096
