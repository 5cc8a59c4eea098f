"""Telling the echo of what was typed from a program's output, so that a wait for `DONE` does not match the
command `make; echo DONE`.
"""

import time
from collections.abc import Iterable
from typing import TypeVar

from orca_daemon.screen import Screen
from orca_daemon.terminals.shell.prompt import Prompt, Span, TypedLine, holds, row_key
from orca_daemon.terminals.waits.pattern import Candidate

K = TypeVar("K")
V = TypeVar("V")

_ECHO_SECONDS = 2.0  # how long after a line was typed its echo may still be on the way
_KEPT = 128

Line = tuple[int, str]  # a logical line's number and text


class EchoFilter:
    """Turns the lines of one screen into candidates for a match."""

    def __init__(self, prompt: Prompt, since: int | None) -> None:
        self._prompt = prompt
        self._since = since or 0
        # Lines that showed a command at its prompt. They never match, wherever a line editor paints them.
        self._command_lines = dict.fromkeys(prompt.command_lines if since is None else ())
        self._on_own_screen = since is None  # a replay's lines have other numbers
        self._edited: dict[Line, None] = {}  # other lines that a line editor or a theme drew the command on
        self._echoes: dict[Line, str] = {}  # lines found to hold an echo, and what was typed
        self._expected: list[TypedLine] = []  # typed, and not yet seen echoed
        self._newest: TypedLine | None = None  # the last that has been added to those
        self._editing: Span | None = None
        self._on_command_line = False  # the cursor is on the line that is being edited

    def move_to(self, offset: int) -> int | None:
        """Get ready for the output at `offset`, and return the offset at which to call this again."""
        prompt = self._prompt
        fresh = []
        for typed in reversed(prompt.typed):
            if typed is self._newest or typed.offset < self._since:
                break
            fresh.append(typed)
        if fresh:
            self._newest = fresh[0]
            self._expected += [typed for typed in reversed(fresh) if not prompt.was_handed(typed)]
            del self._expected[: -len(prompt.typed)]

        span = next((span for span in prompt.editing if span.end is None or offset < span.end), None)
        editing = span if span and span.start <= offset else None
        if editing is not self._editing:
            self._editing, self._on_command_line = editing, editing is not None
        return None if span is None else span.end if editing else span.start

    def study(self, lines: Iterable[Line]) -> None:
        """Find the echoes among lines that were there before this filter."""
        for line in lines:
            self._take_echo(line)

    def stop_expecting_old_echoes(self) -> None:
        self._expected = [typed for typed in self._expected if time.monotonic() - typed.time < _ECHO_SECONDS]

    def completed(self, lines: list[Line]) -> list[Candidate]:
        """Take lines that have just ended."""
        if self._expected or self._on_command_line:
            block = "\n".join([text for _, text in lines])
            if self._on_command_line or any(typed.text in block for typed in self._expected):
                for line in lines:
                    on_command_line, self._on_command_line = self._on_command_line, False
                    if self._take_echo(line) and self._editing and not on_command_line:
                        _remember(self._edited, line, None)
                    elif on_command_line:
                        _remember(self._command_lines, line[1], None)
        if self._editing and self._editing.handed:  # all that follows the hand-over is the editor's drawing
            for line in lines:
                _remember(self._edited, line, None)
            return []
        return self.shown(lines)

    def shown(self, lines: list[Line]) -> list[Candidate]:
        """Take lines as they stand. If none is an echo they become one candidate, which one search covers."""
        lines = self._without_commands(lines)
        texts = [text for _, text in lines]
        if {*self._command_lines, *(text for _, text in self._echoes)}.isdisjoint(texts):
            return [Candidate("\n".join(texts))] if texts else []
        wanted = (line for line in lines if line[1] not in self._command_lines)
        return [Candidate(line[1], self._echoes.get(line, "")) for line in wanted]

    def _without_commands(self, lines: list[Line]) -> list[Line]:
        """A theme may draw the command anywhere in a line, on any line of its prompt, and more than once."""
        prompt = self._prompt
        if self._editing and lines:
            typed = prompt.entered_in(self._editing)
            draft = prompt.draft.strip() if self._editing.end is None else ""
            first = min(prompt.first_line, prompt.input_line) if self._on_own_screen else 0
            for line in lines:
                if line[0] >= first and (holds(line[1], typed) or (len(draft) > 2 and draft in line[1])):
                    _remember(self._edited, line, None)
        if self._edited:
            lines = [line for line in lines if line not in self._edited]
        if self._on_own_screen and prompt.command_rows:
            numbers = {number for number, _ in prompt.command_rows}
            lines = [one for one in lines if one[0] not in numbers or row_key(one) not in prompt.command_rows]
        return lines

    def unfinished(self, text: str, spaces: int, whole: Screen, *, input_pending: bool) -> list[Candidate]:
        """Take the cursor's line, which has that many spaces between its text and the cursor.

        `whole` is the terminal's own screen, since a replay may lack the start of the line.
        """
        prompt = self._prompt
        # After a key such as Up, the command line holds text that nobody typed.
        if self._on_command_line and (not prompt.draft.isprintable() or not prompt.ready):
            return []
        # Keys that came while the last command ran are in no draft, but the editor shows them now.
        if self._on_command_line and not prompt.draft and not prompt.shows_empty_line(whole):
            return []
        if self._editing and (self._editing.handed or holds(text, prompt.entered_in(self._editing))):
            return []
        draft = prompt.draft.strip()
        editing = self._on_command_line or bool(self._editing and draft)
        if editing and draft:
            # What follows the typing is a suggestion from the history, or the prompt's part at the right.
            at = text.rfind(draft)
            text = text[: at + len(draft)] if at >= 0 else text[: len(text) + min(spaces, 0)]
        lines = [typed.text for typed in self._expected]
        if editing or input_pending:  # the draft's Enter may still be queued
            lines.append(draft)
        if self._on_command_line and spaces <= 0:  # the editor shows again what was typed ahead of its prompt
            lines += self._echoes.values()
        typed = max((_overlap(text, line) for line in lines), key=len, default="")
        # A pattern such as "Name: " ends with the spaces before the cursor.
        return [Candidate(text, typed), Candidate(text + " " * spaces, typed)]

    def _take_echo(self, line: Line) -> bool:
        for typed in self._expected:
            # Two spaces: a prompt may have a part at the right margin.
            if line[1].endswith(typed.text) or f"{typed.text}  " in line[1]:
                self._expected.remove(typed)
                _remember(self._echoes, line, typed.text)
                return True
        return False


def _remember(recent: dict[K, V], key: K, value: V) -> None:
    recent[key] = value
    if len(recent) > _KEPT:
        del recent[next(iter(recent))]


def _overlap(text: str, typed: str) -> str:
    """The longest start of `typed` that `text` ends with."""
    start = text.find(typed[:1], -len(typed)) if typed else -1
    while start >= 0 and not typed.startswith(text[start:]):
        start = text.find(typed[0], start + 1)
    return text[start:] if start >= 0 else ""
