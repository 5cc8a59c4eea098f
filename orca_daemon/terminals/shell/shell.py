"""A terminal's shell: it follows the marks and the input, and types the launch."""

import os
import sys
from collections.abc import Callable

import psutil

from orca_daemon.launch.shells import dialects, run
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Pty
from orca_daemon.screen import Mark
from orca_daemon.terminals.input.keys import is_typing
from orca_daemon.terminals.input.kitty import as_plain_keys
from orca_daemon.terminals.input.queue import InputQueue
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.shell import greeting, stored, unhooked
from orca_daemon.terminals.shell.command import Command
from orca_daemon.terminals.shell.greeting import HOOK_QUERY, Greeting, Take
from orca_daemon.terminals.shell.launch import Launch, State
from orca_daemon.terminals.shell.offer import Offer, Outcome
from orca_daemon.terminals.shell.prompt import Prompt
from orca_daemon.terminals.shell.states import Line, Phase
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import PendingLaunch, Record

_STARTING_SECONDS = 1.0  # between checks that a starting shell can still give marks


class Shell:
    """It is the `Watcher` of the input queue, the `Recipient` of sends and the `Target` of the launch."""

    def __init__(
        self,
        record: Record,
        memory: Memory,
        output: Output,
        prompt: Prompt,
        pty: Pty | None,
    ) -> None:
        self.prompt = prompt
        self.command: Command | None = None  # of the latest `run`
        self.offer: Offer | None = None  # while a `run` gives its command to the hook
        # Since the last `run`, a program has sent a query, and may have left the answer unread.
        self.littered = True
        self.command_start: int | None = None  # the offset after the latest C mark
        self._record = record
        self._memory = memory
        self._output = output
        self._pty = pty
        self._on_typing: Callable[[bytes], None] | None = None
        self._queue: InputQueue | None = None
        self._launch: Launch | None = None
        self._launched = record.launch or PendingLaunch(None, [])

    def start(self, queue: InputQueue, on_typing: Callable[[bytes], None]) -> None:
        record, self._queue, self._on_typing = self._record, queue, on_typing
        if record.launch:
            self._launch = Launch(
                self,
                has_command=bool(record.launch.text),
                prompt_marks=record.prompt_marks,
                command_marks=record.command_marks,
            )
            if self.prompt.ready:  # the prompt came under an earlier daemon
                self._launch.on_mark("B")

    def stop(self) -> None:
        if self._launch:
            self._launch.stop()
        self._pty = self._queue = self._launch = self._on_typing = None

    def store_prompt(self) -> None:
        self._memory.store(Slot.PROMPT, stored.encode(self.prompt))

    # What others ask

    @property
    def starting(self) -> bool:
        return self._queue is not None and self._queue.held

    @property
    def launching(self) -> bool:
        """Whether a command that the terminal was created with is yet to begin."""
        launch = self._launch
        blind = launch is not None and launch.state is State.BLIND and not launch.marks_missing
        return bool(self._launched.text) and (self.starting or blind)

    @property
    def has_written(self) -> bool:
        return self._output.ring.end > 0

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
        arguments = self._launched.arguments
        if sys.platform == "win32" or not arguments:
            return False
        try:
            return psutil.Process(self._record.pid).cmdline()[-len(arguments) :] != arguments
        except psutil.Error:
            return False

    def check_marks(self, needed_for: str, *, of_commands: bool) -> float | None:
        """Refuse a shell without marks. While it is too early to tell, say how soon to ask again."""
        record, unseen = self._record, self.prompt.phase is Phase.STARTING
        promised = record.command_marks if of_commands else record.prompt_marks or not unseen
        missing = unseen and self._launch and self._launch.marks_missing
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
        if mark.kind == "C":
            self.command_start = mark.end
        elif mark.kind == "B" and self._pty:
            prompt.shell_job = prompt.shell_job or self._pty.foreground_pid()
            if self._record.cwd_host and self._record.local and prompt.greeting and not self.hook:
                prompt.greeting = self._record.cwd_host = None  # back in a shell that does not greet
        prompt.on_mark(mark, self._output.screen.live, ring.tail)
        if self.command and not self.command.ended:
            self.command.on_mark(mark, text)
        if self._launch:
            self._launch.on_mark(mark.kind)

    def on_query(self, query: bytes) -> None:
        if not query.startswith(HOOK_QUERY):
            self.littered = self.littered or self.prompt.phase is not Phase.READY
        elif isinstance(said := greeting.parse(query), Greeting):
            self._on_greeting(said)
        elif said and self._queue is not None:
            self._on_take(said, self._queue)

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
            queue.add_urgent(offer.message)
            self.command, self.littered = offer.command, False
            self.prompt.on_handed(offer.command.text, self._output.ring.end)
            if self._on_typing:
                self._on_typing(b"\r")
        else:  # a person pressed the key, or the run has given up. The hook must not be left reading
            queue.add_urgent(run.no_message(dialects.BY_NAME.get(known.dialect) if known else None))
        self._output.changes.announce()

    def on_output(self) -> None:
        if self._launch and self._launch.state is State.DONE:
            self._launch = None
        elif self._launch:
            screen = self._output.screen.live
            self._launch.on_output(line_editor=screen.bracketed_paste, mid_line=screen.cursor[0] > 0)

    def on_input(self, data: bytes) -> None:
        if self.offer:  # only an interrupt gets past an offer
            self.offer.outcome = Outcome.INTERRUPTED
        if self._output.screen.live.keyboard_flags:
            data = as_plain_keys(data)
        if data and self._on_typing and is_typing(data):
            if self.prompt.on_input(data, self._output.ring.end, self._shows_typing):
                self.store_prompt()
            self._on_typing(data)

    def type_launch(self) -> None:
        # Stored first, so that a daemon that follows a crash does not type it too.
        self._record.launch = None
        self._memory.store_record(self._record)
        if self._launched.text and self._queue is not None:
            line = self._launched.text.encode() + b"\r"
            self._queue.add_urgent(line)
            self.on_input(line)

    def hold_input(self, held: bool) -> None:
        if self._queue is not None:
            self._queue.set_held(held)
        self._output.changes.announce()

    def _shows_typing(self) -> bool:
        discipline = self._pty and self._pty.line_discipline()
        if discipline and discipline.canonical:
            return discipline.echo
        # In raw mode, a program that has left the cursor after a prompt is probably a line editor.
        ring = self._output.ring
        return not self._output.screen.live.alternate and ring.tail(ring.end - 1, ring.end) != b"\n"
