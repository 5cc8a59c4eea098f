"""What the shell is doing, from its prompt marks (OSC 133) and what has been typed at it.

A is the start of a prompt and B its end; C is the start of a command's output and D its end.
"""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import msgspec

from orca_daemon.screen import Screen

T = TypeVar("T")

_KEPT = 32  # echoes and typed lines remembered, for waits that look back
_LINE_BYTES = 4096
SETTLE_SECONDS = 0.15  # for a shell to show, or to take, input that it already has
_EDITS = re.compile("([\r\n\x03\x15\x7f\b])")
_PASTE = re.compile(r"\x1b\[200~(.*)\x1b\[201~", re.DOTALL)
# A viewer sends these by itself, as its window gains focus or the mouse moves over it.
_NOT_TYPING = re.compile(
    rb"(?:\x1b\[[IO]|\x1b\[<(?:3[2-9]|[45]\d|6[0-3]);\d+;\d+[Mm]|\x1b\[M[@-_]..)+", re.DOTALL
)


def is_typing(data: bytes) -> bool:
    return not (data.startswith(b"\x1b") and _NOT_TYPING.fullmatch(data))


@dataclass(slots=True)
class Span:
    """A stretch of the output."""

    start: int
    end: int | None = None  # None while it is open
    status: int | None = None


@dataclass(slots=True)
class Command:
    """The output of a `run`.

    Most shells can put the run's own tag on a pair of marks that fit tightly around it. The marks of the
    shell, of the user's hooks and of the command itself then count only if the tagged D never comes.
    """

    tag: bytes | None
    output: Span | None = None
    tagged: bool = False
    other_end: Span | None = None  # the last untagged D

    @property
    def ended(self) -> bool:
        return self.output is not None and self.output.end is not None

    def on_mark(self, kind: str, mark: Span, text: bytes) -> None:
        assert mark.end is not None
        ours = self.tag is not None and self.tag in text
        if kind == "C" and (self.output is None or ours):
            self.output, self.tagged = Span(mark.end), ours
        elif kind == "D" and self.output:
            if ours or not self.tagged:
                self.end_at(mark)
            else:
                self.other_end = mark

    def end_at(self, mark: Span) -> None:
        # With no sign of its tag, the shell ran something other than our line, and the status is of that.
        status = mark.status if self.tagged or self.tag is None else None
        self.output = Span(self.output.start if self.output else mark.start, mark.start, status)


class TypedLine(NamedTuple):
    offset: int
    time: float
    text: str


class Prompt(msgspec.Struct, rename="camel"):
    """It is kept in shared memory as JSON, so that waits and runs stay right after a restart."""

    command_marks: bool
    last_mark: str = " "  # a space before the first
    status: int | None = None  # of the last command
    shell_job: int | None = (
        None  # the foreground job at the first prompt; a wrapper may have started the shell
    )
    prompt_end: int = 0
    submitted: bool = False  # a line was entered, and the shell has not shown that it took it
    typed_ahead: bool = False
    settled_at: float = 0.0  # the shell has caught up with earlier input by this moment
    line: str = ""  # typed since the last Enter, as far as keys can tell
    touched: bool = False  # so the shell's line may hold text, and only the screen can tell
    empty_row: tuple[int, str] | None = None  # the cursor's column and row where the prompt ended
    typed: list[TypedLine] = msgspec.field(default_factory=list)  # entered lines that are shown back
    editing: list[Span] = msgspec.field(default_factory=list)  # from a prompt's first key to its command
    command_lines: list[str] = msgspec.field(default_factory=list)  # as shown, prompt and all

    @property
    def awaits_command(self) -> bool:
        return self.last_mark == "B" and not self.submitted

    @property
    def being_edited(self) -> bool:
        return bool(self.editing) and self.editing[-1].end is None

    def on_mark(self, kind: str, span: Span, read: Callable[[int, int], bytes]) -> None:
        assert span.end is not None
        if kind == "B":
            self.prompt_end = span.end
            if self.typed_ahead or self.touched:
                self.settled_at = time.monotonic() + SETTLE_SECONDS
                self._begin_editing(span.end)
        elif kind != "A" or self.last_mark != "B" or b"\n" in read(self.prompt_end, span.start):
            # Otherwise the prompt is only being painted again.
            if self.being_edited:
                self.editing[-1].end = span.start
            self.submitted = False
        if kind == "D":
            self.status = span.status
            if self.last_mark == "C":
                self.line = ""  # the command probably read it; `touched` covers the case that it did not
        self.last_mark = kind

    def on_input(self, data: bytes, offset: int, is_shown: Callable[[], bool]) -> bool:
        """`is_shown()` says whether the reading program shows what is typed. Return whether to store us."""
        if self.touched and len(data) == 1 and 0x20 <= data[0] < 0x7F and len(self.line) < _LINE_BYTES:
            self.line += chr(data[0])  # most keys; their echo is waiting behind this
            return False
        if at_prompt := self.awaits_command:
            self.typed_ahead = False
            self._begin_editing(offset)
        text = data[-_LINE_BYTES:].decode(errors="replace")
        paste = _PASTE.fullmatch(text)
        for piece in _EDITS.split(paste[1] if paste else text):
            if piece in ("\r", "\n"):
                if (line := self.line.strip()) and (at_prompt or is_shown()):
                    _remember(self.typed, TypedLine(offset, time.monotonic(), line))
                if not paste:
                    self.typed_ahead |= not self.awaits_command
                    self.submitted |= self.last_mark == "B" and bool(line)
                self.line = ""
            elif piece in ("\x03", "\x15"):
                self.line = ""
            elif piece in ("\x7f", "\b"):
                self.line = self.line[:-1]
            else:
                self.line = (self.line + piece)[-_LINE_BYTES:]
        if paste and not self.line:
            self.line = paste[1].strip()  # its line ends entered nothing
        before, self.touched = self.touched, not text.endswith(("\r", "\n", "\x03"))
        return not (before and self.touched)

    def note_empty_row(self, screen: Screen) -> None:
        """Call at a B mark."""
        column, row = screen.cursor
        self.empty_row = column, screen.visible()[row]

    def note_command_line(self, screen: Screen) -> None:
        """Call at a C mark."""
        cursor_line = screen.cursor_line
        if above := [text for number, text in screen.visible_lines() if number <= cursor_line and text]:
            _remember(self.command_lines, above[-1][-_LINE_BYTES:])

    def shows_empty_line(self, screen: Screen) -> bool:
        column, row = screen.cursor
        if self.empty_row is None or column != self.empty_row[0]:
            return False
        text, prompt = screen.visible()[row], self.empty_row[1]
        return text == prompt or text.startswith(prompt + " " * 8)  # a prompt may have a part at the right

    def _begin_editing(self, offset: int) -> None:
        if self.command_marks and not self.being_edited:
            _remember(self.editing, Span(offset))


def _remember(items: list[T], item: T) -> None:
    items.append(item)
    del items[:-_KEPT]
