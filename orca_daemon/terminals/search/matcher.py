"""Finding the matching lines in a block of text, with a watch on what that costs.

RE2 takes time in proportion to the text, but for some patterns it is a thousand times slower than for others,
and that shows only on real text. So text goes to it in pieces, and a pattern that proves slow is refused.
"""

import itertools
import time
from collections.abc import Iterator
from typing import Any

import re2

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.search import SearchParams
from orca_daemon.terminals.waits.pattern import Pattern

MAX_SPANS = 256
_MEMORY = 2 * 2**20  # for RE2's cache of states. A caller runs one search at a time
_PIECE_STEPS = 20_000_000  # instructions times bytes: a fraction of a second, at RE2's slowest
# A pattern may use this much of the processor beyond what the text that it has been through earns it.
_CREDIT_SECONDS = 0.5
_SECONDS_PER_BYTE = 0.5e-6
_SECONDS_PER_CALL = 50e-6


class Matcher:
    def __init__(self, params: SearchParams) -> None:
        source = re2.escape(params.pattern) if params.literal else params.pattern
        pattern = Pattern(source, ignore_case=params.ignore_case, memory=_MEMORY)
        self._compiled, self._spans_lines = pattern.compiled, pattern.spans_lines
        self._piece = _PIECE_STEPS // pattern.instructions
        self._invert = params.invert
        self._credit = _CREDIT_SECONDS

    def lines(self, text: bytes) -> Iterator[tuple[int, int]]:
        """The start and end of each line that is wanted. Every line of `text` ends with a line feed."""
        if not self._invert:
            yield from self._matching(text)
            return
        at = 0
        for start, end in itertools.chain(self._matching(text), [(len(text), 0)]):
            while at < start:
                stop = text.index(b"\n", at)
                yield at, stop
                at = stop + 1
            at = end + 1

    def spans(self, line: bytes) -> list[list[int]]:
        """Where a line matches, in code points."""
        spans: list[list[int]] = []
        at = done = characters = 0
        while not self._invert and at <= len(line) and len(spans) < MAX_SPANS:
            if not (match := self._search(line, at, len(line))):
                break
            start, end = match.span()
            if start < end:
                before = characters + len(line[done:start].decode(errors="ignore"))
                done, characters = end, before + len(line[start:end].decode(errors="ignore"))
                spans.append([before, characters])
            at = max(end, start + 1)
        return spans

    def _matching(self, text: bytes) -> Iterator[tuple[int, int]]:
        at = 0
        while at < len(text):
            stop = text.rfind(b"\n", at, at + self._piece) if self._spans_lines else -1
            if stop >= 0:
                match = self._search(text, at, stop)
                start = max(text.rfind(b"\n", at, match.start()) + 1, at) if match else stop
                stop = text.index(b"\n", start)
            else:
                start, stop = at, text.index(b"\n", at)
                match = self._search_line(text[start:stop])
            if match:
                yield start, stop
            at = stop + 1

    def _search_line(self, line: bytes) -> Any:
        """A line must be searched whole. So a long one is first tried in pieces, only to learn the cost."""
        for at in range(0, len(line) if len(line) > self._piece else 0, self._piece):
            self._search(line, at, at + self._piece)
        return self._search(line, 0, len(line))

    def _search(self, text: bytes, start: int, stop: int) -> Any:
        began = time.thread_time()
        match = self._compiled.search(text, start, stop)
        earned = _SECONDS_PER_CALL + ((match.end() if match else stop) - start) * _SECONDS_PER_BYTE
        self._credit = min(self._credit + earned - (time.thread_time() - began), _CREDIT_SECONDS)
        if self._credit < 0:
            raise OrcaError(
                "limit_exceeded",
                "The pattern is too slow on this text: a search must get through "
                f"{1e-6 / _SECONDS_PER_BYTE:.0f} MB a second. Use smaller repeat counts, or more plain text.",
            )
        return match
