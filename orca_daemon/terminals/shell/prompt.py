"""What is known of a shell's prompt, from its marks and from what has been typed at it. No I/O."""

import re
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from orca_daemon.screen import Mark, Screen
from orca_daemon.terminals.shell.greeting import Greeting
from orca_daemon.terminals.shell.states import LINES, PHASES, Edit, Line, Phase, Sign

T = TypeVar("T")

SETTLE_SECONDS = 0.15  # for a shell to show, or to take, input that it already has
_NEXT_PROMPT_SECONDS = 3.0  # for one to follow an empty line. None does if the Enter only closed a menu
_KEPT = 32  # echoes and typed lines remembered, for waits that look back
_KEPT_ROWS = 128
_LINE_BYTES = 4096
_EDITS = re.compile("([\r\n\x03\x15\x7f\b])")
_PASTE = re.compile(r"\x1b\[200~(.*)\x1b\[201~", re.DOTALL)
_SIGNS = {"A": Sign.PROMPT_BEGAN, "B": Sign.PROMPT_ENDED, "C": Sign.COMMAND_BEGAN, "D": Sign.COMMAND_ENDED}


@dataclass(slots=True)
class Span:
    """A stretch of the output."""

    start: int
    end: int | None = None  # None while it is open
    status: int | None = None
    handed: int = 0  # for an edit: how many lines `run` put in the editor


class TypedLine(NamedTuple):
    offset: int
    time: float
    text: str


@dataclass(slots=True)
class Prompt:
    command_marks: bool  # the shell gives C and D marks, and not only A and B
    phase: Phase = Phase.STARTING
    line: Line = Line.EMPTY
    draft: str = ""  # typed since the last Enter, as far as keys can tell
    status: int | None = None  # of the last command
    # The foreground job at the first prompt. It is not the terminal's own process if a wrapper started it.
    shell_job: int | None = None
    prompt_end: int = 0  # an offset
    settled_at: float = 0.0  # by this moment the shell will have caught up with earlier input
    empty_row: tuple[int, str] | None = (
        None  # where the prompt ended: the cursor's column, and its row's text
    )
    input_line: int = 0  # the number of that row's line
    first_line: int = 0  # of the line where the prompt began. What lies above it is output
    # These let a text wait tell the echo of a command from its output.
    typed: list[TypedLine] = field(default_factory=list)  # entered lines that the reader shows back
    editing: list[Span] = field(default_factory=list)  # from the first key at a prompt to its command's start
    command_lines: list[str] = field(default_factory=list)  # as the screen showed them, with their prompt
    # The other lines that showed those commands. Output may repeat them, so each is known by its place.
    command_rows: list[tuple[int, int]] = field(default_factory=list)  # see `row_key`
    greeting: Greeting | None = None  # the latest
    greeted: bool = False  # no command has begun since, so the prompt is that shell's

    @property
    def ready(self) -> bool:
        return self.phase is Phase.READY

    def on_mark(self, mark: Mark, screen: Screen, read: Callable[[int, int], bytes]) -> None:
        """`screen` stands at the mark, and `read` gives the output between two offsets."""
        sign = _SIGNS[mark.kind]
        at_prompt = self.phase in (Phase.READY, Phase.SUBMITTED)
        if sign is Sign.PROMPT_BEGAN and at_prompt and b"\n" not in read(self.prompt_end, mark.start):
            sign = Sign.REDRAW_BEGAN
        elif sign is Sign.PROMPT_ENDED:
            self._note_prompt(mark.end, screen)
        elif self._being_edited:
            self.editing[-1].end = mark.start
            if sign is Sign.COMMAND_BEGAN:
                self._note_command_line(screen)
        if sign is Sign.PROMPT_BEGAN:
            self.first_line = screen.cursor_line
        elif sign is Sign.COMMAND_BEGAN:
            self.greeted = False
        elif (
            sign is Sign.COMMAND_ENDED and self.phase is not Phase.PROMPTING
        ):  # else it is part of the prompt
            self.status = mark.status
            if self.phase is Phase.RUNNING:
                self.draft = ""  # the command probably read it. If it did not, the line is still TOUCHED
        self._see(sign)

    def on_input(self, data: bytes, offset: int, is_shown: Callable[[], bool]) -> bool:
        """`is_shown()` says whether the reading program shows what is typed.

        Return whether more has changed than the draft.
        """
        was_touched = self.line is Line.TOUCHED
        if was_touched and len(data) == 1 and 0x20 <= data[0] < 0x7F and len(self.draft) < _LINE_BYTES:
            self.draft += chr(data[0])  # a short cut for most keys, whose echo waits for this method
            return False
        if at_prompt := self.ready:
            self._begin_editing(offset)
        text = data[-_LINE_BYTES:].decode(errors="replace")
        paste = _PASTE.fullmatch(text)
        for piece in _EDITS.split(paste[1] if paste else text):
            if piece in ("\r", "\n"):
                if (line := self.draft.strip()) and (at_prompt or is_shown()):
                    _remember(self.typed, TypedLine(offset, time.monotonic(), line))
                if not paste:  # a line end inside a paste enters nothing
                    self.edit(Edit.ENTER_AT_PROMPT if self.ready else Edit.ENTER_ELSEWHERE)
                    if line:
                        self._see(Sign.LINE_ENTERED)
                    elif self.ready:
                        self.settled_at = time.monotonic() + _NEXT_PROMPT_SECONDS
                self.draft = ""
            elif piece in ("\x03", "\x15"):
                self.draft = ""
            elif piece in ("\x7f", "\b"):
                self.draft = self.draft[:-1]
            else:
                self.draft = (self.draft + piece)[-_LINE_BYTES:]
        if paste and not self.draft:
            self.draft = paste[1].strip()
        if not text.endswith(("\r", "\n")):
            self.edit(Edit.INTERRUPT if text.endswith("\x03") else Edit.KEY)
        return not (was_touched and self.line is Line.TOUCHED and "\r" not in text and "\n" not in text)

    def on_handed(self, command: str, offset: int) -> None:
        """The hook has taken a command, and will enter it as one line."""
        self._begin_editing(offset)
        if self.editing:
            self.editing[-1].handed = command.count("\n") + 1
        for line in command[-_LINE_BYTES:].split("\n")[-_KEPT:]:
            if line := line.strip():
                _remember(self.typed, TypedLine(offset, time.monotonic(), line))
        self.draft = ""
        self.edit(Edit.ENTER_AT_PROMPT)
        self._see(Sign.LINE_ENTERED)

    def edit(self, edit: Edit) -> None:
        self.line = LINES[self.line].get(edit, self.line)

    def shows_empty_line(self, screen: Screen) -> bool:
        """Whether the cursor's row looks as it did when the prompt had just been drawn."""
        column, row = screen.cursor
        if self.empty_row is None or column != self.empty_row[0]:
            return False
        text, prompt = screen.visible()[row], self.empty_row[1]
        return text == prompt or text.startswith(prompt + " " * 8)  # a prompt may have a part at the right

    def entered_in(self, span: Span) -> list[str]:
        """The lines that were entered during an edit, or ahead of it."""
        earlier = [other.end for other in self.editing if other.end is not None and other.end <= span.start]
        start, end = max(earlier, default=0), span.end
        return [t.text for t in self.typed if start <= t.offset and (end is None or t.offset <= end)]

    def was_handed(self, line: TypedLine) -> bool:
        """Whether it is part of a run. The editor may never show such a line, so no echo is due."""
        return any(s.handed and s.start <= line.offset <= (s.end or line.offset) for s in self.editing)

    def _see(self, sign: Sign) -> None:
        self.phase = PHASES[self.phase].get(sign, self.phase)

    @property
    def _being_edited(self) -> bool:
        return bool(self.editing) and self.editing[-1].end is None

    def _begin_editing(self, offset: int) -> None:
        if self.command_marks and not self._being_edited:
            _remember(self.editing, Span(offset))

    def _note_prompt(self, end: int, screen: Screen) -> None:
        column, row = screen.cursor
        self.prompt_end, self.empty_row = end, (column, screen.visible()[row])
        self.input_line = screen.cursor_line
        soon = time.monotonic() + SETTLE_SECONDS
        self.settled_at = min(self.settled_at, soon)
        if self.line is not Line.EMPTY:
            self.settled_at = soon
            self._begin_editing(end)

    def _note_command_line(self, screen: Screen) -> None:
        cursor_line = screen.cursor_line
        above = [(number, text) for number, text in screen.visible_lines() if number <= cursor_line and text]
        if not above:
            return
        span, last = self.editing[-1], above[-1]
        if span.handed <= 1:
            _remember(self.command_lines, last[1][-_LINE_BYTES:])
            del above[-1]
        typed = self.entered_in(span)
        self.command_rows += [
            row_key(line)
            for line in above
            if line[0] >= cursor_line - span.handed or (line[0] >= self.input_line and holds(line[1], typed))
        ]
        del self.command_rows[:-_KEPT_ROWS]


def row_key(line: tuple[int, str]) -> tuple[int, int]:
    """A line of the terminal's own screen, as its number and a digest of its text."""
    return line[0], zlib.crc32(line[1].encode(errors="replace"))


def holds(text: str, typed: list[str]) -> bool:
    return any(line in text for line in typed)


def _remember(items: list[T], item: T) -> None:
    items.append(item)
    del items[:-_KEPT]
