"""Finding a pattern in rendered lines, other than in the echo of what was typed."""

import asyncio
import os
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import re2

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import WaitResult
from orca_daemon.screen import Screen
from orca_daemon.terminals.prompt import Span, TypedLine
from orca_daemon.terminals.terminal import Terminal

T = TypeVar("T")

MAX_PATTERN = 4096
_MAX_PROGRAM = 20_000  # RE2 instructions; matching takes time in proportion to these and the text
_INLINE_STEPS = 500_000  # of those; a search that may take more leaves the event loop
_ECHO_SECONDS = 2.0  # how long after a line was typed its echo may still be on the way
_SGR = re.compile(rb"\x1b\[[0-9;:]*m")
_NOT_PER_LINE = re.compile(r"\\[Az]|\(\?\w*-\w*m")  # these mean something else in a text of many lines

# Threads of their own, so that slow patterns hold up only each other. RE2 releases the GIL.
_slow_searches = ThreadPoolExecutor(2, "orca-search")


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


class _Candidate(NamedTuple):
    text: str
    typed: str = ""  # the part that is an echo; a pattern that matches it alone does not count
    changed: str | None = None  # the cells of the row that are new; a match must have one of them


def _first_match(pattern: Any, candidates: list[_Candidate]) -> WaitResult | None:
    for text, typed, changed in candidates:
        if not (match := pattern.search(text)) or (typed and pattern.search(typed)):
            continue
        if changed is not None:
            match = next((m for m in pattern.finditer(text) if _shares_a_cell(m, changed)), None)
        if match:
            return WaitResult(satisfied=True, match=match.group(), line=text)
    return None


def _shares_a_cell(match: Any, row: str) -> bool:
    return any(a == b != " " for a, b in zip(row[match.start() :], match.group(), strict=False))


class Matcher:
    """Collects the lines that count, and then searches them together."""

    def __init__(self, terminal: Terminal, pattern: Any, since: int | None) -> None:
        self._terminal = terminal
        self._pattern = pattern
        self._since = since or 0
        self._candidates: list[_Candidate] = []
        self._command_lines = set(terminal.prompt.command_lines if since is None else ())
        self._judged: dict[int, str] = {}  # lines found to hold an echo, by number
        self._expected: list[TypedLine] = []  # typed, and not yet seen echoed
        self._newest: TypedLine | None = None
        self._editing: Span | None = None
        self._on_command_line = False

    async def search(self) -> WaitResult | None:
        candidates, self._candidates = self._candidates, []
        size = sum(len(candidate.text) for candidate in candidates)
        return await self._compute(size, lambda: _first_match(self._pattern, candidates))

    async def _compute(self, characters: int, work: Callable[[], T]) -> T:
        if characters * self._pattern.programsize <= _INLINE_STEPS:
            return work()
        return await asyncio.get_running_loop().run_in_executor(_slow_searches, work)

    def prepare(self, offset: int) -> int | None:
        """Get ready for the output at `offset`, and say where that must be done again."""
        prompt = self._terminal.prompt
        fresh = []
        for typed in reversed(prompt.typed):
            if typed is self._newest or typed.offset < self._since:
                break
            fresh.append(typed)
        self._newest = fresh[0] if fresh else self._newest
        self._expected = [*self._expected, *reversed(fresh)][-len(prompt.typed) :]

        span = next((span for span in prompt.editing if span.end is None or offset < span.end), None)
        editing = span if span and span.start <= offset else None
        if editing is not self._editing:
            self._editing, self._on_command_line = editing, editing is not None
        return None if span is None else span.end if editing else span.start

    def add_present(self, lines: Iterable[tuple[int, str]]) -> None:
        """Take lines that were there before the wait."""
        for number, text in lines:
            self._add(number, text, self._take_echo(text))
        self._expected = [typed for typed in self._expected if time.monotonic() - typed.time < _ECHO_SECONDS]

    def add_completed(self, number: int, text: str) -> None:
        on_command_line, self._on_command_line = self._on_command_line, False
        typed = self._take_echo(text)
        if on_command_line or (typed and self._editing):
            self._command_lines.add(text)  # a line editor may paint it again elsewhere
        self._add(number, text, typed)

    def add_visible(self, screen: Screen) -> None:
        """Take the lines that no line feed may ever end, such as a full-screen program's."""
        cursor_line = screen.cursor_line
        for number, text in screen.visible_lines():
            if number != cursor_line:
                self._add(number, text, "")

    def add_cursor_line(self, screen: Screen) -> None:
        prompt, (column, row) = self._terminal.prompt, screen.cursor
        # After a key such as Up, the command line holds text that nobody typed.
        if self._on_command_line and ("\x1b" in prompt.line or not prompt.awaits_command):
            return
        text = dict(screen.visible_lines()).get(screen.cursor_line, "")
        lines = [typed.text for typed in self._expected]
        if self._on_command_line or self._terminal.input_pending:  # its Enter may still be queued
            lines.append(prompt.line.strip())
        typed = max((_overlap(text, line) for line in lines), key=len, default="")
        # A pattern such as "Name: " ends with the spaces before the cursor.
        padded = text + " " * (column - len(screen.visible()[row]))
        self._candidates += [_Candidate(text, typed), _Candidate(padded, typed)]

    def add_changes(self, changes: list[str], rows: list[str]) -> None:
        """A full-screen program writes only the cells that differ, so a match needs just one of those."""
        self._candidates += [_Candidate(row, "", new) for new, row in zip(changes, rows, strict=False) if new]

    async def cannot_match(self, lines: bytes) -> bool:
        """A quick test of whole lines of output. It says False for any that only a screen can render."""
        if _NOT_PER_LINE.search(self._pattern.pattern) or self._on_command_line:
            return False
        text = _SGR.sub(b"", lines).replace(b"\r\n", b"\n").decode(errors="replace")
        if not text.replace("\n", "").isprintable():
            return False
        if " \n" in text:
            text = "\n".join([line.rstrip(" ") for line in text.split("\n")])
        source, options = f"(?m){self._pattern.pattern}", self._pattern.options
        return not await self._compute(len(text), lambda: re2.compile(source, options).search(text))

    def _add(self, number: int, text: str, typed: str) -> None:
        if text in self._command_lines or self._judged.get(number) == text:
            return
        if typed:
            self._judged[number] = text
        self._candidates.append(_Candidate(text, typed))

    def _take_echo(self, text: str) -> str:
        for typed in self._expected:
            # Two spaces: a prompt may have a part at the right margin.
            if text.endswith(typed.text) or f"{typed.text}  " in text:
                self._expected.remove(typed)
                return typed.text
        return ""


def _overlap(text: str, typed: str) -> str:
    """The longest start of `typed` that `text` ends with."""
    start = text.find(typed[:1], -len(typed)) if typed else -1
    while start >= 0 and not typed.startswith(text[start:]):
        start = text.find(typed[0], start + 1)
    return text[start:] if start >= 0 else ""
