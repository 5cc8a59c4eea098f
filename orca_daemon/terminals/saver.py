"""Keeping one terminal's record and screen in shared memory, for a restart, and on disk, for a reboot."""

import asyncio
from typing import TYPE_CHECKING

import msgspec

from orca_daemon.screen import Screen
from orca_daemon.terminals.memory import Memory, Slot
from orca_daemon.terminals.prompt import Prompt
from orca_daemon.terminals.pulse import background
from orca_daemon.terminals.record import VERSION, Checkpoint
from orca_daemon.terminals.ring import Cursor
from orca_daemon.terminals.store import Store

if TYPE_CHECKING:
    from orca_daemon.terminals.terminal import Terminal

SAVE_DELAY_SECONDS = 3.0  # leaves two for the save itself, as a stored screen is at most five seconds old


class Saver:
    def __init__(self, terminal: "Terminal", memory: Memory, store: Store) -> None:
        self._terminal = terminal
        self._memory = memory
        self._store = store
        self._lock = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._stopped = False
        self._stored_record = b""
        self._stored_screen: tuple[int, int, str] | None = None

    def assume_stored(self) -> None:
        self._stored_record, self._stored_screen = self._disk_record(), self._screen_version()

    def record_changed(self) -> None:
        self._memory.store(Slot.RECORD, msgspec.json.encode(self._terminal.record))
        self.save_soon()

    def prompt_changed(self) -> None:
        self._memory.store(Slot.PROMPT, msgspec.json.encode(self._terminal.prompt))

    def load_prompt(self) -> Prompt:
        try:
            prompt = msgspec.json.decode(self._memory.load(Slot.PROMPT), type=Prompt)
        except msgspec.DecodeError:  # none is stored yet
            prompt = Prompt(self._terminal.record.command_marks)
        if (last_mark := self._terminal.ring.last_mark.decode()) != prompt.last_mark:
            prompt.last_mark, prompt.submitted = last_mark, False
        return prompt

    def save_soon(self) -> None:
        if not self._timer and not self._stopped:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(SAVE_DELAY_SECONDS, lambda: background(self.save()))

    def checkpoint(self, screen: Screen, at: Cursor) -> bytes:
        last_output = self._terminal.activity.last_output_time
        data = msgspec.msgpack.encode(
            Checkpoint(VERSION, at.offset, at.resize, last_output, screen.checkpoint())
        )
        self._memory.store(Slot.CHECKPOINT, data)
        return data

    async def save_record(self) -> None:
        """Write the record now. The next `save` writes it again, and waits for the disk."""
        self.record_changed()
        async with self._lock:
            if not self._stopped:
                handle = self._terminal.record.handle
                await asyncio.to_thread(self._store.write, handle, self._disk_record(), None, sync=False)

    async def save(self) -> bool:
        """Store what has changed, and say whether the disk now holds the whole terminal."""
        async with self._lock:
            self._cancel_timer()
            if self._stopped:
                return False
            parser, version, checkpoint = self._terminal.parser, self._screen_version(), None
            keep_contents = self._store.keep_contents
            if keep_contents and version != self._stored_screen:
                checkpoint = await parser.inspect(lambda s: self.checkpoint(s, parser.cursor), whole=True)
            record = self._disk_record()
            changed = None if record == self._stored_record else record
            if changed or checkpoint:
                handle = self._terminal.record.handle
                if not await asyncio.to_thread(self._store.write, handle, changed, checkpoint, sync=True):
                    return False
            self._stored_record, self._stored_screen = record, version if keep_contents else None
            return keep_contents

    async def stop(self) -> None:
        """Return once nothing is being written and nothing more will be."""
        self._stopped = True
        self._cancel_timer()
        async with self._lock:
            pass

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _disk_record(self) -> bytes:
        return msgspec.json.encode(msgspec.structs.replace(self._terminal.record, launch=None))

    def _screen_version(self) -> tuple[int, int, str]:
        return self._terminal.ring.end, self._terminal.ring.resizes, self._terminal.record.status
