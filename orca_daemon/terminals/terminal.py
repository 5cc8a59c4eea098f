"""One terminal: it puts the parts together, and takes them through its life (see `lifecycle`)."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from orca_daemon.concurrency import Changes, Tasks
from orca_daemon.protocol import terminals as wire
from orca_daemon.pty.interface import Backend, Exit, Pty
from orca_daemon.state.settings import Limits
from orca_daemon.terminals.input.ledger import Ledger
from orca_daemon.terminals.input.queue import InputQueue, Item
from orca_daemon.terminals.input.send import Sender
from orca_daemon.terminals.input.sizing import Size, Sizing
from orca_daemon.terminals.lifecycle import Event, Lifecycle, State
from orca_daemon.terminals.logs.text import Text
from orca_daemon.terminals.logs.writer import LogWriter
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.reader import Reader
from orca_daemon.terminals.output.screen import KeptScreen
from orca_daemon.terminals.program.activity import Activity
from orca_daemon.terminals.program.after_turn import AfterTurn
from orca_daemon.terminals.program.attention import Attention
from orca_daemon.terminals.program.conversation import Conversations
from orca_daemon.terminals.program.dialog import Dialogs
from orca_daemon.terminals.program.prompting import Prompter, Turn
from orca_daemon.terminals.program.readiness import refuse_approval
from orca_daemon.terminals.program.tracker import ProfileSource, Tracker
from orca_daemon.terminals.program.watch import Watch
from orca_daemon.terminals.shell import stored
from orca_daemon.terminals.shell.recorder import Recorder
from orca_daemon.terminals.shell.run import Runner
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.storage import launch
from orca_daemon.terminals.storage.archive import Archive, RingBudget
from orca_daemon.terminals.storage.checkpointer import Checkpointer
from orca_daemon.terminals.storage.commands import Commands
from orca_daemon.terminals.storage.memory import Slot
from orca_daemon.terminals.storage.restore import Contents, LeftBehind
from orca_daemon.terminals.storage.saver import Saver
from orca_daemon.terminals.storage.store import Store
from orca_daemon.terminals.waits.wait import Waits

_EXIT_STATUS_SECONDS = 2.0
_ENDED_EARLY = "The shell ended before its first prompt, so the command was never started."

_log = logging.getLogger(__name__)

Work = Coroutine[None, None, None]


class Services(NamedTuple):
    """What all terminals of a daemon have in common."""

    backend: Backend
    store: Store
    ring_budget: RingBudget
    profiles: ProfileSource
    on_change: Callable[[str], None]  # gets the handle of a terminal whose description has changed


class Controls(NamedTuple):
    """The parts that exist only while the program runs."""

    pty: Pty
    queue: InputQueue
    sender: Sender
    runner: Runner
    prompter: Prompter
    dialogs: Dialogs


class _PtyListener(NamedTuple):
    on_output: Callable[[bytes], None]
    on_batch_end: Callable[[], None]
    on_exit: Callable[[Exit], None]


class Terminal:
    def __init__(self, contents: Contents, pty: Pty | None, services: Services, limits: Limits) -> None:
        """New and restored terminals are made alike. With no `pty`, it ended under an earlier daemon."""
        record, memory, ring = contents.record, contents.memory, contents.ring
        self.record, self.memory = record, memory
        self.launch = contents.launch or launch.StoredLaunch(launch.VERSION)
        self._pty, self._services, self._limits = pty, services, limits
        self._tasks = Tasks()
        self._changed = partial(services.on_change, record.handle)
        self._controls: Controls | None = None
        self._started = False  # an exit that is reported before that happened while no daemon ran

        self.life = Lifecycle(record.handle, None if pty else Exit(record.exit_code, record.signal))
        self.output = Output(ring, KeptScreen(ring, contents.screen, contents.engine), Changes())
        log = LogWriter(services.store.logs, record.handle, self.output, self._tasks) if record.log else None
        self._log = log
        self.commands = contents.commands or Commands()
        self.saver = Saver(
            record, self.launch, memory, self.output, services.store, self._tasks, log, self.commands
        )
        self.saver.launch_saved = contents.launch_saved
        self._checkpointer = Checkpointer(
            record, memory, self.output, self._tasks, contents.checkpointed, log
        )
        prompt = stored.decode(memory.load(Slot.PROMPT), ring.last_mark.decode(), record.command_marks)
        self.activity = Activity(record, pty, prompt, self._changed, self.saver.record_changed)
        self.activity.program_title = contents.program_title
        self._attention = Attention(
            record, memory, self.commands.last(), self._changed, self.saver.record_changed
        )
        self._recorder = Recorder(
            self.commands,
            memory,
            self.output,
            prompt,
            record.epoch,
            self._present_cwd,
            self._on_commands_change,
        )
        self._shell = Shell(record, memory, self.output, prompt, pty, self._recorder)
        self.tracker: Tracker | None = None
        if pty:
            self.tracker = Tracker(
                pty, self.output, self._shell, self.activity, memory, services.profiles, self._changed
            )
        self.sends = Ledger(memory, Slot.SENDS, wire.SendResult)
        self.prompts = Ledger(memory, Slot.PROMPTS, Turn)
        self.runs = self._shell.runs
        self.waits = Waits(
            self.life,
            self.output,
            self._shell,
            self.activity,
            self.tracker,
            hooks=record.hooks,
            start_offset=record.start_offset,
        )
        self.sizing = Sizing((record.cols, record.rows), self._apply_size)
        if pty:
            self.activity.read_status(self.output.screen.live)
        else:
            self.sizing.stop()
            self.saver.use_archive(self._archive(on_disk=True))

    def start(self) -> None:
        """Begin to read the PTY. If the program has ended meanwhile, that is reported before this returns."""
        pty, output, shell, tracker = self._pty, self.output, self._shell, self.tracker
        assert pty and tracker
        queue = InputQueue(pty, self._limits.input_bytes, shell, output.changes.announce)
        files = self._services.store.launch_files
        runner = Runner(self.record, self.life, shell, queue, output, files, self._tasks, pty)
        dialogs = Dialogs(tracker, output, self._attention)
        sender = Sender(pty, queue, output, shell, self.sends, partial(refuse_approval, tracker), dialogs)
        prompter = Prompter(
            self.life, output, shell, tracker, queue, sender, self.prompts, self._tasks, self.record.hooks
        )
        self._controls = Controls(pty, queue, sender, runner, prompter, dialogs)
        if argv := self.record.after_turn:
            tracker.follower = AfterTurn(self.record.handle, argv, tracker, output, self._tasks).on_change
        tracker.on_state = Conversations(self.launch, self.saver.launch_changed).note
        watch = Watch(output.screen.live, shell, self.activity, self._attention, tracker)
        shell.start(queue, watch.on_typing, self._on_startup_change, files, self._tasks)
        if queued := self.memory.load(Slot.INPUT):
            self.memory.store(Slot.INPUT, b"")
            queue.add(Item(queued, 0))
        self.sizing.resize((self.record.cols, self.record.rows))  # whoever was typing has gone
        if self._log and self._log.start():
            self._checkpointer.store()
        self._checkpointer.store_if_due()
        watch.start()
        self._recorder.catching_up = pty.has_unread_output()
        self._recorder.start()
        reader = Reader(output, queue.add_urgent, watch)
        on_batch_end = partial(self._on_batch_end, reader, watch)
        pty.start(_PtyListener(reader.take, on_batch_end, partial(self._on_exit, reader)))
        self._started = True
        if self.life.running:
            output.pressure.start(pty.set_paused)

    # What callers see and do

    @property
    def controls(self) -> Controls:
        """Raises `terminal_exited` unless the program is there to take input."""
        self.life.require_running()
        assert self._controls
        return self._controls

    @property
    def text(self) -> Text:
        return Text(self.output.screen, self._log)

    @property
    def startup(self) -> wire.Startup | None:
        return self._shell.startup

    def describe(self) -> wire.Terminal:
        record, activity = self.record, self.activity
        program = self.tracker.program if self.tracker else None
        cols, rows = self.output.ring.dimensions
        return wire.Terminal(
            handle=record.handle,
            title=record.title,
            program_title=activity.program_title,
            status=record.status,
            activity=activity.state(program),
            pid=record.pid,
            foreground_pid=activity.foreground_pid,
            shell=record.shell,
            cwd=record.cwd,
            cwd_host=record.cwd_host,
            project=record.project,
            cols=cols,
            rows=rows,
            exit_code=record.exit_code,
            signal=record.signal,
            created_at=record.created_at,
            last_output_at=datetime.fromtimestamp(record.last_output, UTC) if record.last_output else None,
            exited_at=record.exited_at,
            program=program,
            notification=self._attention.notification,
            last_command=self.commands.last(),
            log_path=str(self._log.files.folder) if self._log and self._log.enabled else None,
            failed=record.failed,
            startup=self.startup,
            restarted_at=record.restarted_at,
            restartable=self.launch.params is not None,
            resumable=self.launch.conversation is not None,
        )

    def refresh(self) -> None:
        """Ask the system for what no event tells: the foreground job and the folder."""
        self.activity.refresh()
        if self.tracker:
            self.tracker.look()

    def mark_seen(self) -> None:
        self._attention.clear()
        if self.tracker:
            self.tracker.mark_seen()

    async def rename(self, title: str | None) -> None:
        self.record.title = title or None
        self._changed()
        await self._tasks.complete(self.saver.save_record())

    def resize(self, cols: int, rows: int) -> None:
        self.life.require_running()
        self.record.cols, self.record.rows = cols, rows
        self.sizing.resize((cols, rows))
        # Even if it is unchanged, since `stty` may have set another.
        self.controls.pty.resize(*self.output.ring.dimensions)
        self.saver.record_changed()

    def _apply_size(self, size: Size) -> None:
        if self._pty and size != self.output.ring.dimensions:
            self.output.resize(*size)
            self._pty.resize(*size)
            self._checkpointer.store_if_due()
            self.saver.save_soon()
            self._changed()

    # What the program does

    def _on_startup_change(self) -> None:
        if self.tracker and self._shell.holdup(of_launch=False):
            self.tracker.look(thorough=True)
        self._changed()

    def _on_commands_change(self) -> None:
        if self.record.status == "running":  # else `_report_exit` has judged it
            self._attention.on_command(self.commands.last())
        self._changed()

    def _present_cwd(self) -> str:
        self.activity.read_status(self.output.screen.live)  # a report earlier in this read is not taken yet
        return self.record.cwd

    def _on_batch_end(self, reader: Reader, watch: Watch) -> None:
        output = self.output
        if not reader.end_batch() or not self._controls:
            return
        if self._recorder.catching_up:
            self._recorder.catching_up = self._controls.pty.has_unread_output()
        output.call_followers()
        output.last_time = time.monotonic()
        if self._log:
            self._log.take()
        watch.on_output()
        output.changes.announce()
        output.pressure.update()
        self._checkpointer.store_if_due()
        self.saver.save_soon()

    def _on_exit(self, reader: Reader, status: Exit) -> None:
        if self.life.state is State.HANDED_OVER:
            return  # the keeper will tell the next daemon
        self._stop_controls()
        reader.finish()
        if status.lost:
            self.output.screen.live.reset_input_modes()
        self._report_exit(status)

    def _report_exit(self, status: Exit) -> None:
        record = self.record
        record.status = "lost" if status.lost else "exited"
        if record.launch and record.launch.text:
            record.unlaunched = _ENDED_EARLY
        record.exit_code, record.signal, record.launch = status.code, status.signal, None
        if not record.exited_at:  # else an earlier daemon saw this exit too
            record.failed |= self.life.state is State.RUNNING and bool(status.code or status.signal)
            record.exited_at = datetime.now(UTC)
        record.final_offset = self.output.ring.end
        self.memory.store_record(record)
        if self._log:
            self._log.take(last=True)
        self._recorder.on_exit(status, seen=self._started and not status.lost)
        self.life.exit = status
        self.saver.use_archive(self._archive(on_disk=False))
        self._advance(Event.EXIT)
        self._put_away_if_ended()
        self._changed()

    def _stop_controls(self) -> None:
        if self._controls:
            self._controls.queue.take_all()
        self._controls = None
        self.output.pressure.stop()
        self._shell.stop()
        self.activity.stop()
        if self.tracker:
            self.tracker.stop()
        self.sizing.stop()

    def _put_away_if_ended(self) -> None:
        if self.life.state is State.ENDED:
            self._tasks.start(
                asyncio.to_thread(self._services.store.launch_files.remove_all, self.record.handle)
            )
            self._tasks.start(self.saver.save())

    def _archive(self, *, on_disk: bool) -> Archive:
        return Archive(
            self.record,
            self.memory,
            self.output,
            self._checkpointer,
            self._services.store,
            self._services.ring_budget,
            self._limits.scrollback_lines,
            release=self._pty.release if self._pty else lambda: None,
            on_disk=on_disk,
        )

    def _advance(self, event: Event) -> None:
        self.life.advance(event)
        self.output.announce()

    # A restart, which `restart.py` leads

    @contextlib.asynccontextmanager
    async def restarting(self) -> AsyncIterator[None]:
        """Hold the contents still while the next program is started. If that raises, all is as before."""
        self._advance(Event.RESTART)
        try:
            if not self.life.running:
                await self._tasks.join()  # one may be removing launch files, whose names the next will use
            async with self.saver.paused():
                yield
        except BaseException:
            self._advance(Event.RESTART_FAILED)
            self._put_away_if_ended()
            raise

    async def retire(self, left: LeftBehind) -> None:
        """The next program has started. Let go of the files and the keeper's copy, which are now for that."""
        if self._log:
            await self._log.write()
        await self._let_go()
        if self.output.screen.is_put_away:
            self.output.screen.put_away(left.screen.copy)
        if left.ring and self.output.ring.on_disk:
            self.output.ring.move_to(left.ring)
        await asyncio.to_thread(self._services.store.remove_ring, self.record.handle)
        self._advance(Event.RESTART_DONE)

    # The end. Each method changes the state at once, and returns the rest of its work for the pool to run.

    def close(self) -> Work:
        """End the processes and remove all that is stored. If that raises, the terminal is listed again."""
        self._advance(Event.CLOSE)
        return self._close()

    def evict(self) -> Work:
        """Remove all that is stored. Nobody asked for that, so jobs that the program left are spared."""
        self._advance(Event.EVICT)
        return self._discard()

    async def _close(self) -> None:
        try:
            await self.end_processes()
        except Exception:
            self._advance(Event.CLOSE_FAILED)
            self._put_away_if_ended()
            raise
        self._advance(Event.CLOSE_DONE)
        await self._discard()

    async def end_processes(self) -> None:
        if self._pty:
            await self._pty.end()
        if not self._pty or self.record.restarted_at:
            await self._services.backend.end_leftovers(self.record.handle)
        # The exit status follows within moments, unless the process is stuck in the kernel.
        deadline = time.monotonic() + _EXIT_STATUS_SECONDS
        while self.life.running and await self.life.changes.wait_before(deadline):
            pass
        if self._pty and self.life.running:
            self._stop_controls()
            self._pty.release()
            self._report_exit(Exit(None, None))

    async def _discard(self) -> None:
        await self._let_go()
        await asyncio.to_thread(self._services.store.remove, self.record.handle)

    async def _let_go(self) -> None:
        await self.saver.stop()
        await self._tasks.join()
        if self._pty:
            self._pty.release()
        self.memory.close()

    async def hand_over(self) -> None:
        """Stop reading, and leave things as the next daemon needs them."""
        handle = self.record.handle
        if self._controls:
            self._shell.store_prompt()
            self.memory.store(Slot.INPUT, self._controls.queue.take_all(guarded=False))
            self._stop_controls()
            self._advance(Event.HAND_OVER)
            await self._checkpointer.catch_up()
            if self.output.screen.engine == "python":  # the checkpoint is now past whatever made it so
                await asyncio.to_thread(self._services.store.note_restoring, handle, False)
        if self._pty or self.saver.is_due:
            await self.saver.save()
        await self.saver.stop()
        await self._tasks.join()
        for what, why in self.memory.failures.items():
            _log.warning("The %s of %s could not be handed over: %s", what, handle, why)
