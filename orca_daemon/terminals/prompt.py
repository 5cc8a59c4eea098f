"""What the shell is doing, from its prompt marks (OSC 133) and what has been typed at it.

A is the start of a prompt and B its end; C is the start of a command's output and D its end.
"""

import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

_KEPT = 64  # echoes and typed lines remembered, for waits that look back
_LINE_BYTES = 4096
_TYPED_AHEAD_SECONDS = 0.15  # how long a shell that already has its next command may seem to await one
_EDITS = re.compile("([\r\n\x03\x15\x7f\b\f])")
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

    tag: bytes
    output: Span | None = None
    tagged: bool = False
    other_end: Span | None = None  # the last untagged D

    @property
    def ended(self) -> bool:
        return self.output is not None and self.output.end is not None

    def on_mark(self, kind: str, mark: Span, text: bytes) -> None:
        assert mark.end is not None
        if kind == "C" and (self.output is None or self.tag in text):
            self.output, self.tagged = Span(mark.end), self.tag in text
        elif kind == "D" and self.output:
            if self.tag in text or not self.tagged:
                self.end_at(mark)
            else:
                self.other_end = mark

    def end_at(self, mark: Span) -> None:
        self.output = Span(self.output.start if self.output else mark.start, mark.start, mark.status)


class TypedLine(NamedTuple):
    offset: int
    time: float
    text: str


class Prompt:
    def __init__(self, last_mark: str, *, command_marks: bool) -> None:
        self.last_mark = last_mark  # a space before the first
        self.status: int | None = None  # of the last command
        self.settled_at = 0.0  # `awaits_command` is to be trusted from this moment on
        self.command: Command | None = None  # of the latest `run`
        self.line = ""  # typed since the last Enter
        self.typed: deque[TypedLine] = deque(maxlen=_KEPT)  # entered lines that are shown back
        self.editing: deque[Span] = deque(maxlen=_KEPT)  # from the first key at a prompt to its command
        self.command_lines: deque[str] = deque(maxlen=_KEPT)  # as the screen showed them, prompt and all
        self._command_marks = command_marks
        self._submitted = False  # a line was entered, and the shell has not shown that it took it
        self._typed_ahead = False
        self._prompt_end = 0

    @property
    def awaits_command(self) -> bool:
        return self.last_mark == "B" and not self._submitted

    @property
    def being_edited(self) -> bool:
        return bool(self.editing) and self.editing[-1].end is None

    def on_mark(self, kind: str, span: Span, read: Callable[[int, int], bytes]) -> None:
        assert span.end is not None
        if kind == "B":
            self._prompt_end = span.end
            if self._typed_ahead:
                self.settled_at = time.monotonic() + _TYPED_AHEAD_SECONDS
                self._begin_editing(span.end)
        elif kind != "A" or self.last_mark != "B" or b"\n" in read(self._prompt_end, span.start):
            # Otherwise the prompt is only being painted again.
            if self.being_edited:
                self.editing[-1].end = span.start
            self._submitted = False
        if kind == "D":
            self.status = span.status
            if self.last_mark == "C":
                self.line = ""  # that was typed at the command
        if self.command and not self.command.ended:
            self.command.on_mark(kind, span, read(span.start, span.end))
        self.last_mark = kind

    def on_input(self, data: bytes, offset: int, is_shown: Callable[[], bool]) -> None:
        """`is_shown()` says whether the program that is reading shows what is typed."""
        if at_prompt := self.awaits_command:
            self._typed_ahead = False
            self._begin_editing(offset)
        text = data[-_LINE_BYTES:].decode(errors="replace")
        paste = _PASTE.fullmatch(text)
        for piece in _EDITS.split(paste[1] if paste else text):
            if piece in ("\r", "\n"):
                if (line := self.line.strip()) and (at_prompt or is_shown()):
                    self.typed.append(TypedLine(offset, time.monotonic(), line))
                if not paste:
                    self._typed_ahead |= not self.awaits_command
                    self._submitted |= self.last_mark == "B" and bool(line)
                self.line = ""
            elif piece in ("\x03", "\x15"):
                self.line = ""
            elif piece in ("\x7f", "\b"):
                self.line = self.line[:-1]
            elif piece != "\f":
                self.line = (self.line + piece)[-_LINE_BYTES:]
        if paste and not self.line:
            self.line = paste[1].strip()  # its line ends entered nothing

    def _begin_editing(self, offset: int) -> None:
        if self._command_marks and not self.being_edited:
            self.editing.append(Span(offset))
