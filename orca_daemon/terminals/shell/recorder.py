"""Turning a shell's marks into its list of commands.

A command begins at a C mark and ends at the next D. Three things make it less simple:

- The shell, our hook and the user's own integration may each print these marks, so one command can have
  several of each.
- A command may be another shell, or lead to one, whose first prompt starts with a D. So a D is confirmed only
  at the next prompt, whose greeting says which shell is speaking. Until its own shell is back, the command is
  running, and the inner shell's commands are listed after it.
- Output that a program wrote while no daemon ran is read all at once, so its marks do not tell the time.
"""

import re
import time
from collections.abc import Callable

from orca_daemon.pty.interface import Exit
from orca_daemon.screen import Mark
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.shell import command_text
from orca_daemon.terminals.shell.command import Command
from orca_daemon.terminals.shell.command_text import Text
from orca_daemon.terminals.shell.prompt import Prompt
from orca_daemon.terminals.shell.states import Phase
from orca_daemon.terminals.storage.commands import MAX_TEXT, Commands, Ending, Entry, Source
from orca_daemon.terminals.storage.memory import Memory, Slot

_MAX_MARK_BYTES = 4 * MAX_TEXT
_MAX_UNFINISHED = 4096  # characters of each line
_MAX_NESTED = 16
_UNHEARD_BYTES = 2**20  # more than one batch of reads
_EXIT = re.compile(r"(exit|logout)\b")
_D_MARK = re.compile(rb"\x1b\]133;D(?:;([0-9]{1,10}))?")
# zsh prints this before any hook runs. It leaves a `%` after output that did not end its line.
_ZSH_FILLER = re.compile(rb"(?:\x1b\[[0-9;]*m){1,8}([%#])(?:\x1b\[[0-9;]*m){1,8} +\r ?\r[^\n]*\Z")


class Recorder:
    def __init__(
        self,
        commands: Commands,
        memory: Memory,
        output: Output,
        prompt: Prompt,
        epoch: int,
        cwd: Callable[[], str],
        on_change: Callable[[], None],
    ) -> None:
        self.launch: str | None = None  # the text of a launch that has just been typed
        self.catching_up = False  # what is being read may have been written while no daemon ran
        self._commands = commands
        self._memory = memory
        self._output = output
        self._prompt = prompt
        self._epoch = epoch
        self._cwd = cwd
        self._on_change = on_change
        self._stored = commands.revision
        self._running = commands.running()
        # Between a C mark and the next prompt: whether there was one, and its command unless that is hidden.
        self._began = prompt.phase is Phase.RUNNING
        self._current = self._running[-1] if self._began and self._running else None
        self._ending: Ending | None = None  # of the D mark before this prompt
        self._run: Command | None = None  # the latest that has been listed
        self._shell = self._speaker()  # of the latest prompt
        self._prompt_line: int | None = None  # where it began, in the transcript
        self._input_line: int | None = None  # where it ended, on the screen

    def start(self) -> None:
        """A daemon that was killed may have put a D mark in the ring, and not lived to act on it."""
        ring = self._output.ring
        if self._running and not self._began and (entry := self._running[-1]).shell == self._shell:
            start = max(entry.offset, ring.start, ring.end - _UNHEARD_BYTES)
            found = _D_MARK.search(ring.read(start, ring.end)) if entry.epoch == self._epoch else None
            offset, status = (start + found.start(), found[1]) if found else (ring.end, None)
            line = self._output.screen.live.next_cursor
            self._end(entry, Ending(offset, line, [], int(status) if status else None, None))
        if self._commands.entries:
            self._memory.store(Slot.COMMANDS, self._commands.encode())

    def on_mark(self, mark: Mark, run: Command | None) -> None:
        """The screen stands at the mark. `run` had not ended before it, and has been told of it."""
        if mark.kind == "C":
            self._on_output_start(mark, run)
        elif mark.kind == "D":
            self._on_output_end(mark, run)
        elif mark.kind == "A":
            self._on_prompt(mark)
        else:
            self._ending, self._input_line = None, self._output.screen.live.cursor_line

    def on_exit(self, status: Exit, *, seen: bool) -> None:
        output = self._output
        self._commands.end_all(output.ring.end, output.screen.live.next_cursor, status.code, seen=seen)
        self._running.clear()
        self.store()

    def store(self) -> None:
        if self._stored != self._commands.revision:
            self._stored = self._commands.revision
            self._memory.store(Slot.COMMANDS, self._commands.encode())
            self._on_change()

    def _speaker(self) -> str | None:
        greeting = self._prompt.greeting
        return greeting and f"{greeting.dialect} {greeting.pid} {greeting.host}"

    def _on_output_start(self, mark: Mark, run: Command | None) -> None:
        said = self._output.ring.read(mark.start, min(mark.end, mark.start + _MAX_MARK_BYTES))
        again, entry = self._began, self._current
        self._began, self._ending = True, None
        if entry and entry.ending:  # no prompt has come, so that D was part of its output
            self._reopen(entry)
        line = self._output.screen.live.next_cursor
        if entry is None and run and run is not self._run:
            self._run = run
            self._begin("run", Text(run.text), mark.end)
        elif entry is None and self.launch is not None:
            launch, self.launch = self.launch, None
            self._begin("launch", Text(launch), mark.end)
        elif entry is None:
            if (not again or command_text.is_in(said)) and (text := self._typed(said)):
                self._begin("typed", text, mark.end)
        elif (run.output and run.output.start == mark.end) if run else line == entry.line:
            self._commands.update(entry, offset=mark.end, line=line)  # this mark fits its output better
        if again and entry and entry.source == "typed" and command_text.is_in(said):
            self._extend(entry, self._typed(said))

    def _typed(self, said: bytes) -> Text | None:
        screen, row = self._output.screen.live, self._prompt.empty_row
        return command_text.of_mark(
            said,
            lambda: command_text.on_screen(screen, row, self._input_line),
            always_sent=self._shell is not None and not self._shell.startswith("bash "),
        )

    def _extend(self, entry: Entry, more: Text | None) -> None:
        """bash marks each command of a pasted block, and shows no prompt between them."""
        if more and more.text and more.text not in (entry.text or ""):
            text = "\n".join(filter(None, (entry.text, more.text)))
            shortened = entry.shortened or more.shortened or len(text) > MAX_TEXT
            self._commands.update(entry, text=text[:MAX_TEXT], shortened=shortened)

    def _begin(self, source: Source, text: Text, offset: int) -> None:
        if text.text is not None and not command_text.is_public(text.text):
            return
        line = self._output.screen.live.next_cursor
        entry = self._current = Entry(
            id=self._commands.next_id,
            source=source,
            text=text.text and text.text[:MAX_TEXT],
            shortened=text.shortened or len(text.text or "") > MAX_TEXT,
            cwd=self._cwd(),
            shell=self._shell,
            began=time.time(),
            timed=not self.catching_up,
            prompt_line=max(line - 1, 0) if self._prompt_line is None else min(self._prompt_line, line),
            line=line,
            offset=offset,
            epoch=self._epoch,
        )
        self._commands.add(entry)
        self._running.append(entry)
        if len(self._running) > _MAX_NESTED:  # some program prints marks that never pair up
            self._commands.update(self._running.pop(1), ending=Ending(offset, line, [], None, None))

    def _on_output_end(self, mark: Mark, run: Command | None) -> None:
        ran = run.output if run and run.ended else None
        # A line that does not parse gets no C mark. A run that an earlier daemon began is listed already.
        if ran and run and run is not self._run and not self._current:
            self._run, self._began = run, True
            self._begin("run", Text(run.text), ran.start)
        ending, first = self._ending_at(mark.start, ran.status if ran else mark.status), self._ending
        if self._current and self._current.source == "run" and self._current.ending and not run:
            return  # its own mark has come
        # A second D stands for the same end, unless the first was only part of the output.
        if ran or first is None or (ending.line > first.line and ending.status is not None):
            self._ending = ending
            if self._current and (ran or not run):
                self._end(self._current, ending)

    def _on_prompt(self, mark: Mark) -> None:
        self._shell = self._speaker() if self._prompt.greeted else None
        self._prompt_line = self._output.screen.live.cursor_number
        entry, ending = self._current, self._ending
        self._began, self._current = False, None
        back = next((outer for outer in self._running if outer.shell == self._shell), None)
        if entry and entry.source == "launch" and entry.shell is None:  # it ran before any hook was loaded
            back = entry
        if back:
            # That D was the outer shell's. It is the status of an inner command only if that ended its shell.
            inner = entry if entry and entry.shell != back.shell and entry.ending is ending else None
            if inner and ending and not _EXIT.match(inner.text or ""):
                self._commands.update(inner, ending=ending._replace(status=None))
            self._end(back, ending or self._ending_at(mark.start, None))
        elif entry and entry.ending and entry.shell not in (None, self._shell):
            self._reopen(entry)

    def _reopen(self, entry: Entry) -> None:
        self._commands.update(entry, ending=None)
        self._running.append(entry)

    def _ending_at(self, offset: int, status: int | None) -> Ending:
        screen, ring = self._output.screen.live, self._output.ring
        unfinished = screen.unfinished_lines()
        before = ring.tail(0, offset)
        if b" \r" in before and (filler := _ZSH_FILLER.search(before)):
            offset -= len(before) - filler.start()
            if unfinished:
                unfinished[-1] = unfinished[-1].removesuffix(filler[1].decode()).rstrip(" ")
        unfinished = [text[:_MAX_UNFINISHED] for text in unfinished]
        return Ending(
            offset, screen.next_cursor, unfinished, status, None if self.catching_up else time.time()
        )

    def _end(self, entry: Entry, ending: Ending) -> None:
        """Whatever ran inside it has ended too."""
        if entry in self._running:
            at = self._running.index(entry)
            for inner in self._running[at + 1 :]:
                self._commands.update(inner, ending=ending._replace(status=None))
            del self._running[at:]
        self._commands.update(entry, ending=ending)
