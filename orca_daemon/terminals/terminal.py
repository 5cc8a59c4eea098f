"""One terminal: its parts, and its life from the spawn or a restart until it is closed or handed over."""

import asyncio
import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from orca_daemon.protocol import terminals as wire
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Exit, Pty
from orca_daemon.screen import Screen
from orca_daemon.terminals.activity import Activity
from orca_daemon.terminals.flow import Flow
from orca_daemon.terminals.input_queue import InputQueue, Item
from orca_daemon.terminals.intake import Intake
from orca_daemon.terminals.keys import Modes
from orca_daemon.terminals.memory import Memory, Slot
from orca_daemon.terminals.parser import Parser
from orca_daemon.terminals.prompt import is_typing
from orca_daemon.terminals.pulse import Pulse, background
from orca_daemon.terminals.record import Record
from orca_daemon.terminals.ring import Cursor, Ring
from orca_daemon.terminals.saver import Saver
from orca_daemon.terminals.sizing import Size, Sizing
from orca_daemon.terminals.startup import Startup
from orca_daemon.terminals.store import Store

_EXIT_STATUS_SECONDS = 2.0


class Parts(NamedTuple):
    """What a terminal is made from, new or restored."""

    record: Record
    memory: Memory
    ring: Ring
    screen: Screen
    parsed: Cursor  # where in the ring the screen stands
    last_output: float | None = None


class Snapshot(NamedTuple):
    ansi: str
    at: Cursor
    cols: int
    rows: int


class Terminal:
    def __init__(
        self,
        parts: Parts,
        pty: Pty | None,
        store: Store,
        input_limit: int,
        on_change: Callable[["Terminal"], None],
    ) -> None:
        """With no `pty` it is one that ended under an earlier daemon."""
        self.record, self._memory, self.ring = parts.record, parts.memory, parts.ring
        self.store = store
        self.pulse = Pulse()  # for any change that a reader or a wait may care about
        self.removed: str | None = None  # why, once it has left the pool
        self.modes = Modes()
        self.finishing: asyncio.Task[None] | None = None
        self._pty = pty
        self.live = pty is not None  # it takes input and gives output
        self._on_change = on_change
        self.alternate = False
        self._users = 1  # the pool, and each wait or run
        self.intake = Intake(self)
        self.saver = Saver(self, parts.memory, store)
        self.prompt = self.saver.load_prompt()
        self.activity = Activity(self.record, pty, self.prompt, self._activity_changed)
        self.activity.last_output_time = parts.last_output
        self.sizing = Sizing((self.record.cols, self.record.rows), self._apply_size)
        self.flow = Flow(self.ring, pty.set_paused if pty else lambda _: None)
        self.parser = Parser(self.ring, self.flow, parts.screen, parts.parsed, self)
        self.startup: Startup | None = None
        self.on_parsed(parts.screen)
        if pty:
            self.input = InputQueue(
                pty,
                input_limit,
                at_prompt=self.at_prompt,
                on_written=self.on_written,
                on_drained=self.pulse.fire,
            )

    def start(self) -> None:
        assert self._pty
        if self.record.launch:
            self.startup = Startup(self, self.record.launch)
            self.startup.on_mark(self.prompt.last_mark)
        if queued := self._memory.load(Slot.INPUT):
            self._memory.store(Slot.INPUT, b"")
            self.input.add(Item(queued, 0))
        self.sizing.resize((self.record.cols, self.record.rows))  # whoever was typing has gone
        self.parser.wake()
        self._pty.start(self.intake)

    # What callers see

    @property
    def running(self) -> bool:
        """True until the exit may be reported, which is after the last output is parsed."""
        return self.record.status == "running"

    @property
    def pty(self) -> Pty:
        """The PTY, if the program is there to take input."""
        if self._pty and self.live and not self.removed:
            return self._pty
        raise OrcaError(
            "terminal_exited", f"The program in {self.record.handle} has ended. Read or close the terminal."
        )

    @property
    def starting(self) -> bool:
        return self.startup is not None and self.startup.pending

    @property
    def input_pending(self) -> bool:
        return self.live and (bool(self.input) or self.starting)

    def foreground_pid(self) -> int | None:
        return self._pty.foreground_pid() if self._pty else None

    def shell_in_foreground(self) -> bool:
        # On Windows the foreground job is only a guess, and a background job would pass for it.
        return sys.platform == "win32" or self.foreground_pid() in (
            None,
            self.record.pid,
            self.prompt.shell_job,
        )

    def at_prompt(self) -> bool:
        # Marks alone may mislead: a program can print them, and a shell with no C mark says too little.
        return self.prompt.awaits_command and self.shell_in_foreground()

    def describe(self) -> wire.Terminal:
        record, activity, last_output = self.record, self.activity, self.activity.last_output_time
        cols, rows = self.ring.dimensions
        return wire.Terminal(
            handle=record.handle,
            title=record.title,
            program_title=activity.program_title,
            status=record.status,
            activity=activity.state,
            pid=record.pid,
            foreground_pid=activity.foreground_pid,
            shell=record.shell,
            cwd=record.cwd,
            project=record.project,
            cols=cols,
            rows=rows,
            exit_code=record.exit_code,
            signal=record.signal,
            created_at=record.created_at,
            last_output_at=datetime.fromtimestamp(last_output, UTC) if last_output else None,
            exited_at=record.exited_at,
        )

    async def snapshot(self, scrollback: int | None) -> Snapshot:
        def take(screen: Screen) -> Snapshot:
            parsed = self.parser.cursor
            at = Cursor(max(parsed.offset - screen.pending, self.ring.start), parsed.resize)
            return Snapshot(screen.snapshot(scrollback), at, screen.cols, screen.rows)

        return await self.parser.inspect(take, whole=True)

    # Changes

    async def rename(self, title: str | None) -> None:
        self.record.title = title or None
        self._on_change(self)
        await self.saver.save_record()

    def resize(self, cols: int, rows: int) -> None:
        self.pty.resize(cols, rows)
        self.record.cols, self.record.rows = cols, rows
        self.sizing.resize((cols, rows))
        self.saver.record_changed()

    def _apply_size(self, size: Size) -> None:
        if self._pty and self.live and size != self.ring.dimensions:
            self.ring.resize(*size)
            self._pty.resize(*size)
            self.pulse.fire()
            self.parser.wake()
            self.saver.save_soon()
            self._on_change(self)

    def _activity_changed(self, stored: bool) -> None:
        if stored:
            self.saver.record_changed()
        self._on_change(self)

    def on_written(self, data: bytes) -> None:
        if is_typing(data):
            if self.prompt.on_input(data, self.ring.end, self._shows_typing):
                self.saver.prompt_changed()
            self.activity.on_input()

    def _shows_typing(self) -> bool:
        discipline = self._pty and self._pty.line_discipline()
        if discipline and discipline.canonical:
            return discipline.echo
        # A line editor, to judge by the prompt before the cursor.
        return not self.alternate and self.ring.tail(self.ring.end - 1, self.ring.end) != b"\n"

    def on_parsed(self, screen: Screen) -> None:
        self.alternate = screen.alternate
        self.modes = Modes(
            screen.application_cursor, screen.bracketed_paste, screen.keyboard_flags, screen.modify_other_keys
        )
        self.activity.on_parsed(screen)

    def store_checkpoint(self, screen: Screen, at: Cursor) -> bytes:
        return self.saver.checkpoint(screen, at)

    # The end

    def on_exit(self, status: Exit) -> None:
        self._go_quiet()
        self.finishing = background(self._finish(status))

    def _go_quiet(self) -> None:
        if self.live:
            self.live = False
            self.input.take_all()
            self.activity.stop()
            if self.startup:
                self.startup.stop()

    async def _finish(self, status: Exit) -> None:
        await self.parser.inspect(Screen.finish)
        if status.lost:
            await self.parser.inspect(Screen.reset_input_modes)
        record = self.record
        record.status = "lost" if status.lost else "exited"
        record.exit_code, record.signal, record.launch = status.code, status.signal, None
        record.exited_at = record.exited_at or datetime.now(UTC)
        record.final_offset = self.ring.end
        self.saver.record_changed()
        self.pulse.fire()
        self._on_change(self)
        await asyncio.to_thread(self.store.launch_files.remove_all, record.handle)
        # Until the disk has it all, the keeper's copy is the only one that would outlive us.
        if await self.saver.save() or self._memory.descriptor is None:
            await self._release()

    async def _release(self) -> None:
        if self._pty:
            self._pty.release()
        await self.parser.catch_up()  # it may be about to store a checkpoint
        self._memory.close_slots()

    async def discard(self, reason: str, *, end_processes: bool) -> None:
        """Tell the readers, end the processes if asked, and remove all that is stored."""
        self.removed = reason
        self.pulse.fire()
        await self.saver.stop()
        if self._pty and end_processes:
            await self._pty.end()
            # The exit status follows within moments, unless the process is stuck in the kernel.
            deadline = time.monotonic() + _EXIT_STATUS_SECONDS
            while self.live and await self.pulse.wait_before(deadline):
                pass
        if self.live:
            self.intake.on_exit(Exit(None, None))
        if self.finishing:
            await self.finishing
        await self._release()
        await asyncio.to_thread(self.store.remove, self.record.handle)
        self._drop_user()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep the ring and the screen readable, even if the terminal is closed meanwhile."""
        self._users += 1
        try:
            yield
        finally:
            self._drop_user()

    def _drop_user(self) -> None:
        # The parts refer to each other, so megabytes would otherwise wait for the cycle collector.
        self._users -= 1
        if not self._users:
            self.parser.close()
            self._memory.mapped.close()

    async def hand_over(self) -> None:
        """Stop reading, and leave things as the next daemon needs them."""
        if self._pty and self.live:
            self.flow.stop()
            await self.parser.catch_up()  # so that every query read has its answer
        if self.live:
            self.saver.prompt_changed()
            self._memory.store(Slot.INPUT, self.input.take_all(guarded=False))
            self._go_quiet()
        if self.finishing:
            await self.finishing
        await self.saver.save()
        await self.saver.stop()
