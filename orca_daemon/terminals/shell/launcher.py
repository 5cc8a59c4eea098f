"""Carrying a `Launch` out in a real terminal, and putting into words why it has not been typed."""

import asyncio
import contextlib
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import psutil

from orca_daemon.concurrency import Tasks
from orca_daemon.launch import reword_launch
from orca_daemon.launch.model import Typed
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.processes import command_line
from orca_daemon.protocol.terminals import Startup
from orca_daemon.pty.interface import Pty
from orca_daemon.terminals.input.queue import InputQueue
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.shell.launch import FALLBACK_SECONDS, OBSTRUCTED, Launch, State
from orca_daemon.terminals.shell.prompt import Prompt
from orca_daemon.terminals.shell.sight import Front, Sight, Signs, judge, read_signs
from orca_daemon.terminals.storage.launch_files import LaunchFiles
from orca_daemon.terminals.storage.record import PendingLaunch, Record
from orca_daemon.terminals.untrusted import one_line

_GONE = (State.HANDED_OVER, State.ABANDONED)
_ERASE = re.compile(rb"\x1b\[(2J|H\x1b\[J)")  # the second is a VT100's, and BusyBox's
_ERASE_BYTES = 6
_REMEDY = "Have the start-up file skip that when ORCA_TERMINAL is set."


@dataclass
class Launcher:
    """It is the `Target` of the launch."""

    record: Record
    pty: Pty
    output: Output
    prompt: Prompt
    queue: InputQueue
    files: LaunchFiles
    tasks: Tasks
    pending: PendingLaunch
    store_record: Callable[[], None]
    on_change: Callable[[], None]  # of what `startup` says
    on_typed: Callable[[bytes], None]
    in_foreground: Callable[[], bool]
    launch: Launch = field(init=False)
    _signs: Signs = field(default=Signs(None), init=False)
    _obstacle: Startup | None = field(default=None, init=False)
    _answering: bool = field(default=False, init=False)  # what is queued was sent to a question
    _reworded: tuple[str, Typed | None] | None = field(default=None, init=False)  # for the shell of that name
    _writing: asyncio.Task[None] | None = field(default=None, init=False)  # its files
    _searched_to: int = field(default=0, init=False)  # the offset before which no erase counts

    def __post_init__(self) -> None:
        self.launch = Launch(
            self,
            has_command=bool(self.pending.text),
            # A Windows console echoes only what a program has read, so its clear wipes nothing.
            clears=bool(self.pending.text and self.pending.program) and sys.platform != "win32",
            prompt_marks=self.record.prompt_marks,
            command_marks=self.record.command_marks,
        )

    def stop(self) -> None:
        self.launch.stop()
        del self.launch  # the two refer to each other

    # What others ask

    @property
    def startup(self) -> Startup | None:
        if self.launch.state is State.WAITING:
            return Startup("starting", "The shell is reading its start-up files.")
        return self._obstacle

    @property
    def question(self) -> tuple[Front, str | None] | None:
        """Who asks, and what."""
        front = self._signs.front
        return (front, one_line(self._signs.text)) if front and self.launch.state is State.ASKING else None

    @property
    def handed_over(self) -> bool:
        return self.launch.state in _GONE

    @property
    def new_owner(self) -> Front | None:
        return self._signs.front if self.handed_over else None

    def refuse_if_no_prompt_comes(self, *, patient: bool) -> None:
        """A `patient` caller waits for someone to answer a question, or for slow files to finish."""
        if self._obstacle and self.handed_over:
            raise OrcaError("unsupported", self._obstacle.message, reason="handed_over")
        if self._obstacle and not patient and self.launch.age > FALLBACK_SECONDS and self.question:
            raise OrcaError("terminal_busy", self._obstacle.message, reason="blocked")

    def on_input(self, data: bytes) -> None:
        if self._answering and (b"\r" in data or b"\n" in data):
            self._answering = False
            self.launch.on_answer()

    # What the launch asks

    def look(self, *, marked: bool) -> Sight:
        screen, record = self.output.screen.live, self.record
        # ssh puts the tty in raw mode once it is connected. Until then it may have a question of its own.
        discipline = self.pty.line_discipline() if record.dialect == "ssh" else None
        connecting = bool(discipline and discipline.canonical)
        greeted = self.prompt.greeting is not None
        marks_due = record.local and record.prompt_marks and not greeted and not self.was_replaced()
        if marks_due and record.greets and record.command_marks and self.pty.foreground_pid() == self.pty.pid:
            marked = False  # by a start-up file, or by fish's `read`: our hook greets before it marks
        signs = read_signs(
            self.pty, screen, local=record.local or connecting, marked=marked, marks_due=marks_due
        )
        sight = judge(signs)
        if not record.local and record.prompt_marks and signs.alternate and not marked:
            sight = Sight.PROGRAM
        same_reader = signs.front == self._signs.front and signs.reads is not False
        if self._answering and same_reader and sight is Sight.BUSY:
            return Sight.QUESTION  # half an answer makes the line look like none
        self._signs = signs
        if signs.front and signs.front.is_shell and sight not in (Sight.BUSY, Sight.QUESTION):
            self._reword_for(signs.front)
        return Sight.BUSY if self._writing and not self._writing.done() else sight

    def has_cleared(self) -> bool:
        ring = self.output.ring
        start = max(self._searched_to, ring.start)
        self._searched_to = max(start, ring.end - _ERASE_BYTES + 1)  # a read may end within the sequence
        return _ERASE.search(ring.read(start, ring.end)) is not None

    def has_unread_input(self) -> bool:
        return self.pty.unread_input() > 0

    def was_replaced(self) -> bool:
        return was_replaced(self.record.pid, self.pending.arguments)

    def type_launch(self) -> None:
        # Stored first, so that a daemon that follows a crash does not type it too.
        self.record.launch = None
        self.store_record()
        self._searched_to = self.output.ring.end
        self._end_answer()
        self.queue.restore_set_aside()
        typed = self._reworded and self._reworded[1]
        if text := typed.text if typed else self.pending.text:
            line = text.encode() + b"\r"
            self.queue.add_urgent(line)
            self.on_typed(line)

    def entered(self, state: State, *, hold_input: bool, seen_for: float) -> None:
        if state is State.ASKING:
            self._answering = True
        else:
            self._end_answer()
        if state in OBSTRUCTED and self.queue.held:
            # What was sent before the question or the program showed was meant for somebody else.
            self.queue.set_aside(before=time.monotonic() - seen_for)
        was_obstructed = self._obstacle is not None
        self._obstacle = self._describe(state) if state in OBSTRUCTED else None
        if state is State.ABANDONED:
            self.queue.drop_set_aside()
            if self._obstacle and self.pending.text:
                self.record.launch, self.record.unlaunched = None, self._obstacle.message
                self.store_record()
        self.queue.set_held(hold_input)
        if was_obstructed or state is not State.WAITING:
            self.on_change()
        self.output.changes.announce()

    def _end_answer(self) -> None:
        """A question that takes one key leaves the Enter after it, which must not reach the program."""
        if self._answering:
            self._answering = False
            self.queue.drop_queued()

    def _reword_for(self, shell: Front) -> None:
        """The shell that has taken the place of ours may speak another language, and lacks our hook."""
        pending = self.pending
        if not pending.text or (self._reworded and self._reworded[0] == shell.name):
            return
        if shell.pid == self.pty.pid and not self.was_replaced():
            return
        typed = reword_launch(
            self.record.dialect,
            shell.name,
            self.files.folder(self.record.handle),
            argv=pending.hooked or pending.program,
            command=pending.command,
            then_exit=pending.then_exit,
            path=pending.path,
            keep_scrollback=self.record.restarted_at is not None,
        )
        self._reworded = shell.name, typed
        if typed and typed.files:
            self._writing = self.tasks.start(self._write(typed))

    async def _write(self, typed: Typed) -> None:
        with contextlib.suppress(OrcaError):  # the shell will name the file that is missing
            await asyncio.to_thread(self.files.write, typed.files)

    def _describe(self, state: State) -> Startup:
        front, launch = self._signs.front, self.pending.wanted
        if state in _GONE:
            name = one_line(front.name) if front and not front.is_shell else "another program"
            cause = f"The shell's start-up files handed the terminal to {name}"
            if not launch:
                return Startup("handed_over", f"{cause}, so it shows no prompt. {_REMEDY}")
            if state is State.ABANDONED and self.pending.text:
                return Startup("abandoned", f"{cause}, so the command was never started. {_REMEDY}")
            return Startup("handed_over", f"{cause}, so the command has not been started. {_REMEDY}")
        then = " The command will start after that." if launch else ""
        if state is State.STUCK:
            return Startup("stuck", f"The shell's start-up files have not finished.{then}")
        text = one_line(self._signs.text)
        asked = f" ({text})" if text else ""
        who = "The shell's start-up files wait" if self.record.local else "ssh waits"
        return Startup("question", f"{who} for an answer{asked}. Send one.{then}")


def was_replaced(pid: int, arguments: list[str]) -> bool:
    """Whether the process that was started with these arguments has used `exec`."""
    if sys.platform == "win32" or not arguments:
        return False
    try:
        return command_line(psutil.Process(pid))[-len(arguments) :] != arguments
    except psutil.Error:
        return False
