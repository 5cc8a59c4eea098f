"""Searching one terminal. It all runs in a thread, a short step at a time."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from orca_daemon.protocol.search import Match, Searched, SearchParams
from orca_daemon.terminals.logs.text import FrozenText
from orca_daemon.terminals.search.blocks import Block, blocks_of
from orca_daemon.terminals.search.matcher import Matcher
from orca_daemon.terminals.search.page import Page

MAX_REPLY_BYTES = 4 * 2**20
MAX_CONTEXT_LINE = 4096  # bytes; the rest of a line that is only context is cut
_MATCH_BYTES = 200  # what a match adds to a reply besides its text
_STEP_SECONDS = 0.05  # between steps a search can be cancelled, and its caller's other work gets the thread


@dataclass(slots=True)
class Findings:
    """What a search has so far, from all its terminals."""

    matches: list[Match] = field(default_factory=list)
    size: int = 0
    limited: bool = False  # a match was left out
    full: bool = False  # so will all others be


class Scan:
    def __init__(
        self, params: SearchParams, matcher: Matcher, findings: Findings, start: Page, title: str | None
    ) -> None:
        self.searched = Searched(start.terminal, title, start.found, truncated=False)
        self.next_page = start  # just after the last match that was taken
        self.begun = False
        self._params = params
        self._matcher = matcher
        self._findings = findings
        self._work: Iterator[None] = iter(())
        self._index = start.passed  # of the block's first line
        self._last: Match | None = None
        self._above: deque[bytes] = deque(maxlen=params.context)  # lines that no match has as context yet

    def begin(self, load: Callable[[], FrozenText]) -> None:
        self._work, self.begun = self._search(load), True

    def step(self) -> bool:
        """Say whether there is more to do."""
        deadline = time.monotonic() + _STEP_SECONDS
        return any(time.monotonic() > deadline for _ in self._work)

    def _search(self, load: Callable[[], FrozenText]) -> Iterator[None]:
        for block in blocks_of(load(), self.next_page.key):
            self.searched.truncated |= block.after_loss
            text, at, index = block.text, 0, 0
            for start, end in self._matcher.lines(text):
                self._pass_over(text, at, start)
                index += text.count(b"\n", at, start)
                if not self._take(block, index, text[start:end]):
                    return
                at, index = end + 1, index + 1
                yield
            self._pass_over(text, at, len(text))
            self._index += block.lines
            yield

    def _take(self, block: Block, index: int, line: bytes) -> bool:
        """Add a match, or say that it is one too many."""
        params, findings, searched = self._params, self._findings, self.searched
        if not params.count and searched.count != params.limit_per_terminal:
            findings.full = len(findings.matches) >= params.limit or findings.size >= MAX_REPLY_BYTES
        if findings.full or searched.count == params.limit_per_terminal:
            findings.limited = True
            return False
        searched.count += 1
        if params.count:
            return True
        spans = self._matcher.spans(line)
        self._last = Match(
            searched.terminal,
            searched.title,
            line.decode(errors="replace"),
            spans,
            *block.place(index),
            before=list(map(self._as_context, self._above)),
            after=[],
            index=self._index + index,
        )
        self._above.clear()
        self.next_page = Page(searched.terminal, block.key(index) + 1, self._last.index + 1, searched.count)
        findings.matches.append(self._last)
        findings.size += _MATCH_BYTES + len(line) + 12 * len(spans) + len(searched.title or "")
        return True

    def _pass_over(self, text: bytes, start: int, stop: int) -> None:
        """These lines do not match. The first go below the last match, and the last above the next."""
        context, last = self._params.context, self._last
        if not context:
            return
        while start < stop and last and len(last.after) < context:
            end = text.index(b"\n", start)
            last.after.append(self._as_context(text[start:end]))
            start = end + 1
        if start < stop:
            self._above += text[start : stop - 1].rsplit(b"\n", context)[-context:]

    def _as_context(self, line: bytes) -> str:
        self._findings.size += min(len(line), MAX_CONTEXT_LINE) + 32
        return line[:MAX_CONTEXT_LINE].decode(errors="ignore")
