"""Finding a pattern in rendered lines, other than in the echo of what was typed."""

import asyncio
import os
import re
import time
from typing import Any

import re2

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import WaitResult
from orca_daemon.screen import Screen
from orca_daemon.terminals.prompt import Span, TypedLine
from orca_daemon.terminals.terminal import Terminal

MAX_PATTERN = 4096
_MAX_PROGRAM = 20_000  # RE2 instructions; matching takes time in proportion to these and the text
_ECHO_SECONDS = 2.0  # how long after a line was typed its echo may still be on the way
_SGR = re.compile(rb"\x1b\[[0-9;:]*m")
_NOT_PER_LINE = re.compile(r"\\[Az]|\(\?\w*-\w*m")  # these mean something else in a text of many lines


async def compile_pattern(pattern: str) -> Any:
    if len(pattern) > MAX_PATTERN:
        raise OrcaError("limit_exceeded", f"A pattern may have at most {MAX_PATTERN} characters.")
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    try:
        compiled = await asyncio.to_thread(re2.compile, pattern, options)
    except re2.error as error:
        cause = os.fsdecode(error.args[0])
        raise OrcaError("invalid_argument", f"The pattern is not valid RE2: {cause}.") from None
    if compiled.programsize > _MAX_PROGRAM:
        raise OrcaError(
            "limit_exceeded", "The pattern expands to too large a matcher. Use smaller repeat counts."
        )
    return compiled


class Matcher:
    """Finds the first line that matches and is not the echo of something typed."""

    def __init__(self, terminal: Terminal, pattern: Any, since: int | None) -> None:
        self.found: WaitResult | None = None
        self._terminal = terminal
        self._pattern = pattern
        self._since = since or 0
        self._command_lines = set(terminal.prompt.command_lines if since is None else ())
        self._echoes: set[tuple[int, str]] = set()  # lines that were found to be one, with their numbers
        self._expected: list[TypedLine] = []  # typed, matching by themselves, and not yet seen echoed
        self._newest: TypedLine | None = None
        self._editing: Span | None = None
        self._on_command_line = False

    def prepare(self, offset: int) -> int | None:
        """Get ready for the output at `offset`, and say where that must be done again."""
        prompt = self._terminal.prompt
        fresh = []
        for typed in reversed(prompt.typed):
            if typed is self._newest or typed.offset < self._since:
                break
            fresh.append(typed)
        self._newest = fresh[0] if fresh else self._newest
        self._expected += [typed for typed in reversed(fresh) if self._pattern.search(typed.text)]

        span = next((span for span in prompt.editing if span.end is None or offset < span.end), None)
        editing = span if span and span.start <= offset else None
        if editing is not self._editing:
            self._editing, self._on_command_line = editing, editing is not None
        return None if span is None else span.end if editing else span.start

    def look_at_present(self, screen: Screen) -> None:
        for number, text in screen.visible_lines():
            if number != screen.cursor_line and self._take_echo(text):
                self._echoes.add((number, text))
        self._expected = [typed for typed in self._expected if time.monotonic() - typed.time < _ECHO_SECONDS]
        self.look(screen)

    def on_line(self, number: int, text: str) -> None:
        on_command_line, self._on_command_line = self._on_command_line, False
        if self.found or not self._pattern.search(text):
            return
        if self._take_echo(text) or on_command_line or (self._editing and text in self._command_lines):
            self._echoes.add((number, text))
            if self._editing:
                self._command_lines.add(text)  # a line editor may paint it again elsewhere
        elif (number, text) not in self._echoes:
            self._try(text)

    def look(self, screen: Screen) -> None:
        """Try the lines that no line feed has ended: a prompt, a progress line, a full-screen program."""
        (column, row), cursor_line = screen.cursor, screen.cursor_line
        for number, text in screen.visible_lines():
            if number != cursor_line:
                if (number, text) not in self._echoes and text not in self._command_lines:
                    self._try(text)
            elif not self._is_being_typed(text):
                self._try(text)
                # A pattern such as "Name: " ends with the spaces before the cursor.
                self._try(text + " " * (column - len(screen.visible()[row])))

    def cannot_match(self, lines: bytes) -> bool:
        """A quick test of whole lines of output. It says False for any that only a screen can render."""
        if _NOT_PER_LINE.search(self._pattern.pattern) or self._on_command_line:
            return False
        text = _SGR.sub(b"", lines).replace(b"\r\n", b"\n").decode(errors="replace")
        if not text.replace("\n", "").isprintable():
            return False
        if " \n" in text:
            text = "\n".join([line.rstrip(" ") for line in text.split("\n")])
        return not re2.compile(f"(?m){self._pattern.pattern}", self._pattern.options).search(text)

    def look_at_changes(self, changes: list[str], rows: list[str]) -> None:
        """A full-screen program writes only the cells that differ, so a match needs just one of those."""
        for changed, row in zip(changes, rows, strict=False):
            for match in self._pattern.finditer(row) if changed else ():
                cells = zip(changed[match.start() : match.end()], match.group(), strict=False)
                if not self.found and any(ours == theirs != " " for ours, theirs in cells):
                    self.found = WaitResult(satisfied=True, match=match.group(), line=row)

    def _try(self, text: str) -> None:
        if not self.found and (match := self._pattern.search(text)):
            self.found = WaitResult(satisfied=True, match=match.group(), line=text)

    def _take_echo(self, text: str) -> bool:
        for typed in self._expected:
            # Two spaces: a prompt may have a part at the right margin.
            if text.endswith(typed.text) or f"{typed.text}  " in text:
                self._expected.remove(typed)
                return True
        return False

    def _is_being_typed(self, text: str) -> bool:
        terminal = self._terminal
        lines = [typed.text for typed in self._expected]
        if self._on_command_line or terminal.input_pending:  # its Enter may still be queued
            lines.append(terminal.prompt.line.strip())
        if self._on_command_line and (terminal.prompt.line or not terminal.prompt.awaits_command):
            return True
        return any(self._pattern.search(_overlap(text, line)) for line in lines if _overlap(text, line))


def _overlap(text: str, typed: str) -> str:
    """The longest start of `typed` that `text` ends with."""
    start = text.find(typed[:1], -len(typed)) if typed else -1
    while start >= 0 and not typed.startswith(text[start:]):
        start = text.find(typed[0], start + 1)
    return text[start:] if start >= 0 else ""
