"""Waiting for text. Each wait renders the ring on a screen of its own.

So it sees every line of a flood that the terminal's screen skips, and with `since` it starts blank at
that offset, where only what follows can match.
"""

import asyncio
import os.path
import time
from typing import Any

import re2

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import WaitResult
from orca_daemon.screen import Screen
from orca_daemon.terminals.feeding import feed_slice
from orca_daemon.terminals.prompt import Span, TypedLine
from orca_daemon.terminals.terminal import Terminal

MAX_PATTERN = 4096
_MAX_PROGRAM = 20_000  # RE2 instructions; matching takes time in proportion to these and the text
_SCROLLBACK = 200  # enough to keep a long wrapped line together
_ECHO_SECONDS = 2.0  # how long after a line was typed its echo may still be on the way
_GRACE_SECONDS = 1.0  # past the timeout, to finish looking at what was there from the start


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


class _Matcher:
    """Finds the first line that matches and is not the echo of something typed."""

    def __init__(self, terminal: Terminal, pattern: Any, since: int | None) -> None:
        self.found: WaitResult | None = None
        self._terminal = terminal
        self._pattern = pattern
        self._since = since or 0
        self._echoes = set(terminal.prompt.command_lines if since is None else ())  # lines known to be one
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
                self._echoes.add(text)
            elif number != screen.cursor_line and text not in self._echoes:
                self._try(text)
        self._expected = [typed for typed in self._expected if time.monotonic() - typed.time < _ECHO_SECONDS]
        self.look(screen)

    def on_line(self, number: int, text: str) -> None:
        on_command_line, self._on_command_line = self._on_command_line, False
        if self.found or not self._pattern.search(text):
            return
        if self._take_echo(text) or on_command_line or (self._editing and text in self._echoes):
            self._echoes.add(text)
        else:
            self._try(text)

    def look(self, screen: Screen) -> None:
        """Try the lines that no line feed has ended: a prompt, a progress line, a full-screen program."""
        column, row = screen.cursor
        for number, text in screen.visible_lines():
            if number != screen.cursor_line:
                if text not in self._echoes:
                    self._try(text)
            elif not self._is_being_typed(text):
                self._try(text)
                # A pattern such as "Name: " ends with the spaces before the cursor.
                self._try(text + " " * (column - len(screen.visible()[row])))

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


async def wait_for_text(
    terminal: Terminal, pattern: Any, since: int | None, deadline: float
) -> WaitResult | None:
    ring = terminal.ring
    if since is None:
        ansi, cursor, cols, rows = await terminal.snapshot(0)
    else:
        ansi, cursor = "", ring.seek(since) or ring.earliest()
        _, cols, rows = ring.resize_at(cursor.resize)
    screen = Screen(cols, rows, _SCROLLBACK)
    matcher = _Matcher(terminal, pattern, since)
    present_end = ring.end
    terminal.flow.hold(cursor)
    try:
        if since is None:
            await asyncio.to_thread(screen.feed, ansi.encode())
            matcher.prepare(cursor.offset)
            matcher.look_at_present(screen)
        screen.on_line = matcher.on_line
        looked_at = cursor.offset
        while not matcher.found:
            if cursor.offset < ring.end:
                if time.monotonic() > deadline + (_GRACE_SECONDS if cursor.offset < present_end else 0):
                    break
                await feed_slice(screen, ring, cursor, matcher.prepare(cursor.offset) or ring.end)
                terminal.flow.update()
                matcher.look(screen)
            elif since is not None and terminal.alternate and looked_at != cursor.offset:
                looked_at = cursor.offset
                matcher.look_at_changes(screen.visible(), await terminal.parser.inspect(Screen.visible))
            elif not terminal.running or not await terminal.pulse.wait_before(deadline):
                break
    finally:
        terminal.flow.release(cursor)
    return matcher.found
