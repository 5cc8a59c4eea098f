"""A terminal's shell: it follows the marks and the input, and types the launch."""

import os
import shlex
import sys
from collections.abc import Callable
from functools import partial

from orca_daemon.concurrency import Tasks
from orca_daemon.launch.shells import dialects, run
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import Startup
from orca_daemon.pty.interface import Pty
from orca_daemon.screen import Mark
from orca_daemon.terminals.input.keys import is_typing
from orca_daemon.terminals.input.kitty import as_plain_keys
from orca_daemon.terminals.input.queue import InputQueue
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.shell import greeting, stored, unhooked
from orca_daemon.terminals.shell.greeting import HOOK_QUERY, Greeting, Take, Unhooked
from orca_daemon.terminals.shell.launch import State
from orca_daemon.terminals.shell.launcher import Launcher, was_replaced
from orca_daemon.terminals.shell.offer import Offer, Outcome
from orca_daemon.terminals.shell.prompt import Prompt
from orca_daemon.terminals.shell.recorder import Recorder
from orca_daemon.terminals.shell.runs import Runs
from orca_daemon.terminals.shell.states import Line, Phase
from orca_daemon.terminals.storage.launch_files import LaunchFiles
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import PendingLaunch, Record

_STARTING_SECONDS = 1.0  # between checks that a starting shell can still give marks
_FAR_LAUNCH = b";launch=1"


class Shell:
    """It is the `Watcher` of the input queue and the `Recipient` of sends."""

    def __init__(
        self,
        record: Record,
        memory: Memory,
        output: Output,
        prompt: Prompt,
        pty: Pty | None,
        recorder: Recorder,
    ) -> None:
        self._recorder = recorder
        self.prompt = prompt
        self.runs = Runs(memory)
        self.offer: Offer | None = None  # while a `run` gives its command to the hook
        # Since the last `run`, a program has sent a query, and may have left the answer unread.
        self.littered = False
        self.command_start: int | None = None  # the offset after the latest C mark
        self._record = record
        self._memory = memory
        self._output = output
        self._pty = pty
        self._on_typing: Callable[[bytes], None] | None = None
        self._queue: InputQueue | None = None
        self.launcher: Launcher | None = None  # until the launch is over
        self._on_change: Callable[[], None] | None = None
        self._in_far_launch = False  # from a launch's mark in remote.sh until the first prompt
        self._launched = record.launch or PendingLaunch(None, [])

    def start(
        self,
        queue: InputQueue,
        on_typing: Callable[[bytes], None],
        on_change: Callable[[], None],
        files: LaunchFiles,
        tasks: Tasks,
    ) -> None:
        record, self._queue, self._on_typing, self._on_change = self._record, queue, on_typing, on_change
        if record.launch and self._pty:
            self.launcher = Launcher(
                record,
                self._pty,
                self._output,
                self.prompt,
                queue,
                files,
                tasks,
                record.launch,
                store_record=partial(self._memory.store_record, record),
                on_change=on_change,
                on_typed=self._on_launch_typed,
                in_foreground=self.in_foreground,
            )
            self.launcher.launch.start()
            if self.prompt.ready:  # the prompt came under an earlier daemon
                self.launcher.launch.on_mark("B")

    def stop(self) -> None:
        if self.launcher:
            self.launcher.stop()
        self._pty = self._queue = self.launcher = self._on_typing = self._on_change = None

    def store_prompt(self) -> None:
        self._memory.store(Slot.PROMPT, stored.encode(self.prompt))
        self._recorder.store()
        self.runs.store()

    # What others ask

    @property
    def starting(self) -> bool:
        return self._queue is not None and self._queue.held

    @property
    def launching(self) -> bool:
        """Whether a command that the terminal was created with is yet to begin."""
        launch = self.launcher.launch if self.launcher else None
        blind = launch is not None and launch.state is State.BLIND and not launch.marks_missing
        return bool(self._launched.text) and (self.starting or blind)

    @property
    def startup(self) -> Startup | None:
        if why := self._record.unlaunched:
            return Startup("abandoned", why)
        return self.launcher.startup if self.launcher else None

    @property
    def lost_launch(self) -> str | None:
        """Why the launch is not to be expected, while another program has the terminal."""
        return None if self.launcher and not self.launcher.handed_over else self.holdup(of_launch=True)

    @property
    def ends_with_launch(self) -> bool:
        return self._launched.then_exit

    def holdup(self, *, of_launch: bool) -> str | None:
        startup = self.launcher and self.launcher.startup
        if (
            self._record.unlaunched
            and self.prompt.phase is Phase.STARTING
            and self._pty
            and not self.launcher
        ):
            return self._record.unlaunched  # it was given up under an earlier daemon
        if not startup or startup.state == "starting" or (of_launch and not self._launched.wanted):
            return None
        return startup.message

    @property
    def has_written(self) -> bool:
        return self._output.ring.end > self._record.start_offset

    @property
    def launch_argv(self) -> list[str]:
        return self._launched.program or [self.name]

    @property
    def name(self) -> str:
        return self._record.shell

    def is_itself(self, argv: list[str]) -> bool:
        """Whether the terminal's own process, which has this argv, is still its shell."""
        name = os.path.basename(argv[0]).lstrip("-").lower().removesuffix(".exe")
        return (
            self._record.local and name == self.name.lower().removesuffix(".exe") and not self.was_replaced()
        )

    @property
    def input_pending(self) -> bool:
        return self._queue is not None and (self._queue.held or bool(self._queue))

    @property
    def last_write(self) -> float:
        return 0.0 if self._queue is None else self._queue.last_write

    @property
    def draft(self) -> str:
        return self.prompt.draft

    @property
    def unsent_line(self) -> str | None:
        prompt, draft = self.prompt, self.prompt.draft
        if prompt.line is not Line.TOUCHED or self._queue:  # what is queued may end that line first
            return None
        if not self.at_prompt():  # typed ahead of a running command, or into a shell without marks
            return draft if draft and draft.isprintable() and self.reads_whole_lines() else None
        # Keys tell before the echo has come. After a key such as Up or Ctrl-W, only the screen does.
        known = draft and draft.isprintable()
        return draft if known or not prompt.shows_empty_line(self._output.screen.live) else None

    def has_unshown_input(self) -> bool:
        """Whether the screen may lack keys: they are unread, or are text that no output has followed."""
        draft = self.prompt.draft
        if draft and draft.isprintable() and self._output.last_time < self.last_write:
            return True
        return self._pty is not None and self._pty.unread_input() > 0

    def in_foreground(self) -> bool:
        # On Windows the foreground job is only a guess, and a background job would pass for it.
        if sys.platform == "win32" or not self._pty:
            return True
        prompt = self.prompt
        greeted_from = prompt.greeting.job if prompt.greeting else None
        return self._pty.foreground_pid() in (None, self._record.pid, prompt.shell_job, greeted_from)

    @property
    def hook(self) -> Greeting | None:
        """The greeting of the shell whose prompt is showing, if it gave one."""
        greeting = self.prompt.greeting if self.prompt.greeted else None
        if greeting and greeting.job and self._pty and sys.platform != "win32":
            return greeting if self._pty.foreground_pid() in (None, greeting.job) else None
        return greeting

    def at_prompt(self) -> bool:
        # Marks alone may mislead: a program can print them, and a shell with no C mark says too little.
        return self.prompt.ready and self.in_foreground()

    def reads_whole_lines(self) -> bool:
        if self.starting:  # the input will go to the launched program, or else to the shell's line editor
            return bool(self._launched.text)
        discipline = self._pty and self._pty.line_discipline()
        return bool(discipline and discipline.canonical)

    def was_replaced(self) -> bool:
        return was_replaced(self._record.pid, self._launched.arguments)

    def refuse_if_held_up(self, *, patient: bool) -> None:
        """A `patient` caller waits for someone to answer a question."""
        if self.launcher:
            self.launcher.refuse_if_no_prompt_comes(patient=patient)
        elif holdup := self.holdup(of_launch=True):
            raise OrcaError("unsupported", holdup, reason="handed_over")

    def check_marks(self, needed_for: str, *, of_commands: bool) -> float | None:
        """Refuse a shell without marks. While it is too early to tell, say how soon to ask again."""
        record, unseen = self._record, self.prompt.phase is Phase.STARTING
        promised = record.command_marks if of_commands else record.prompt_marks or not unseen
        if unseen:
            self.refuse_if_held_up(patient=not of_commands)
        if record.unhooked and not self.prompt.greeting and (of_commands or not self.prompt.prompt_end):
            message = f"{record.unhooked} Until then use send, and wait for text."
            raise OrcaError("unsupported", message, reason="no_hook")
        missing = unseen and self.launcher and self.launcher.launch.marks_missing
        if promised and missing and self._pty:
            raise unhooked.no_hook(self._pty)
        if missing or not (promised or self.prompt.greeting):
            raise OrcaError(
                "unsupported",
                f"{needed_for} needs prompt marks that this terminal's shell ({record.shell}) does not "
                "give. Use send, and wait for text.",
            )
        return _STARTING_SECONDS if unseen else None

    # What happens

    def on_mark(self, mark: Mark) -> None:
        prompt, ring = self.prompt, self._output.ring
        if mark.status and mark.status < 0 and sys.platform != "win32":
            mark = mark._replace(status=128 - mark.status)  # nu reports a signal as a negative status
        text = ring.tail(mark.start, mark.end)
        if self.offer and self.offer.hides(text):
            return
        if _FAR_LAUNCH in text or mark.kind == "B":
            self._in_far_launch = mark.kind != "B"
        elif mark.kind == "D" and self._in_far_launch:  # of the shell that starts after it, which ran nothing
            mark = mark._replace(status=prompt.status)
        if mark.kind == "C":
            self.command_start = mark.end
        elif mark.kind == "B" and self._pty:
            if not self._record.cwd_host:  # else it is the prompt of a shell behind ssh or the like
                self._pty.note_prompt()
            prompt.shell_job = prompt.shell_job or self._pty.foreground_pid()
            if self._record.cwd_host and self._record.local and prompt.greeting and not self.hook:
                prompt.greeting = self._record.cwd_host = None  # back in a shell that does not greet
        prompt.on_mark(mark, self._output.screen.live, ring.tail)
        latest = self.runs.latest
        command = latest if latest and not latest.ended else None
        if command:
            command.on_mark(mark, text)
        self._recorder.on_mark(mark, command)
        if self.launcher:
            self.launcher.launch.on_mark(mark.kind)
        elif mark.kind == "C" and self._record.unlaunched and self._on_change:
            self._record.unlaunched = None
            self._memory.store_record(self._record)
            self._on_change()

    def on_query(self, query: bytes) -> None:
        if not query.startswith(HOOK_QUERY):
            self.littered = self.littered or self.prompt.phase is not Phase.READY
        elif isinstance(said := greeting.parse(query), Greeting):
            self._on_greeting(said)
        elif isinstance(said, Unhooked):
            self._on_unhooked(said)
        elif said and self._queue is not None:
            self._on_take(said, self._queue)

    def _on_unhooked(self, said: Unhooked) -> None:
        record = self._record
        if record.local or self.prompt.greeting:
            return
        record.unhooked = unhooked.far_cause(said)
        record.prompt_marks = record.command_marks = self.prompt.command_marks = False
        self._memory.store_record(record)
        if self.launcher:
            self.launcher.launch.expect_no_marks()
        self._output.changes.announce()

    def _on_greeting(self, said: Greeting) -> None:
        prompt, job = self.prompt, None
        # By now the foreground job may be a command that was typed ahead, so it is asked for only once.
        if prompt.greeting and said.is_from_same_shell(prompt.greeting):
            job = prompt.greeting.job
        elif self._pty:
            own = self._record.local and said.pid == self._record.pid
            job = said.pid if own else self._pty.foreground_pid()
            local = own or (self._record.local and unhooked.is_on_this_machine(said, self._pty))
            self._record.cwd_host = None if local else said.host or "?"
            self._memory.store_record(self._record)
        prompt.greeting, prompt.greeted, prompt.command_marks = said._replace(job=job), True, True

    def _on_take(self, said: Take, queue: InputQueue) -> None:
        offer, known = self.offer, self.prompt.greeting
        if offer and offer.on_take(has_draft=said.has_draft):
            self.littered = False
            self.prompt.on_handed(offer.command.text, self._output.ring.end)
            self.runs.begin(offer.command, offer.mutation)
            queue.add_urgent(offer.message)
            if self._on_typing:
                self._on_typing(b"\r")
        else:  # a person pressed the key, or the run has given up. The hook must not be left reading
            queue.add_urgent(run.no_message(dialects.BY_NAME.get(known.dialect) if known else None))
        self._output.changes.announce()

    def on_output(self) -> None:
        if launcher := self.launcher:
            launcher.launch.on_output(line_editor=self._output.screen.live.bracketed_paste)
            if launcher.launch.state is State.DONE:
                launcher.stop()
                self.launcher = None

    def on_input(self, data: bytes) -> None:
        if self.offer:  # only an interrupt gets past an offer
            self.offer.outcome = Outcome.INTERRUPTED
        if self._output.screen.live.keyboard_flags:
            data = as_plain_keys(data)
        if data and self._on_typing and is_typing(data):
            if self.prompt.on_input(data, self._output.ring.end, self._shows_typing):
                self.store_prompt()
            self._on_typing(data)
            if self.launcher:
                self.launcher.on_input(data)

    def _on_launch_typed(self, line: bytes) -> None:
        program = self._launched.program
        self._recorder.launch = shlex.join(program) if program else self._launched.command
        self.on_input(line)

    def _shows_typing(self) -> bool:
        discipline = self._pty and self._pty.line_discipline()
        if discipline and discipline.canonical:
            return discipline.echo
        # In raw mode, a program that has left the cursor after a prompt is probably a line editor.
        ring = self._output.ring
        return not self._output.screen.live.alternate and ring.tail(ring.end - 1, ring.end) != b"\n"
