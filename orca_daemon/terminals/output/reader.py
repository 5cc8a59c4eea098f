"""The hot path: each read of the PTY goes through the filter, into the ring, and onto the screen.

Linux gives at most 4 KiB a read, and to go back and forth between the kernel and the engine that often costs
a tenth of the time. So within a batch several reads may be parsed together. Nothing else runs during a batch,
so nobody sees the screen behind the ring.
"""

import time
from collections.abc import Callable
from operator import itemgetter
from typing import Protocol

from orca_daemon.screen import Mark, OutputFilter, Scanned
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.screen import feed

_LONGEST_MARK_BYTES = 64 * 1024
_ECHO_BYTES = 512
_GATHERED_BYTES = 30_000
# Slower output is parsed read by read, so that a batch can end on time.
_QUICK_SECONDS_PER_BYTE = 20e-9


class MarkListener(Protocol):
    def on_mark(self, mark: Mark) -> None:
        """The mark has its offsets in the ring, and the screen stands at its end."""

    def on_query(self, query: bytes) -> None:
        """It is told of every query. One from a shell's hook gets no answer from the screen."""

    def store_prompt(self) -> None:
        """Called after a read that had marks, before anyone can hear of them."""


class Reader:
    def __init__(self, output: Output, on_answer: Callable[[bytes], None], marks: MarkListener) -> None:
        """`on_answer` gets the answer to each of the program's queries."""
        self._output = output
        self._ring = output.ring
        self._screen = output.screen.live
        self._on_answer = on_answer
        self._marks = marks
        self._filter = OutputFilter(output.ring.filter_state)
        self._batch_start = self._parsed = output.ring.end
        self._quick = False  # whether the last output was quick to parse

    def take(self, read: bytes) -> None:
        scanned = self._filter.feed(read)
        ring, data = self._ring, scanned.data
        start = ring.end
        if scanned.marks:
            ring.last_mark = scanned.marks[-1].kind.encode()
        ring.append(data, self._filter.state)
        if scanned.queries or scanned.marks:
            self._parse_with_stops(start, scanned)
        elif start == self._batch_start and len(data) < _ECHO_BYTES:
            self._output.call_followers(data)  # someone is waiting to see a key, and the screen can follow
            self._parse(data)
        elif not self._quick or self._output.on_parsed or ring.end - self._parsed > _GATHERED_BYTES:
            self._catch_up(ring.end)

    def end_batch(self) -> bool:
        """Say whether the reads since the last call added any output."""
        if self._parsed < self._ring.end:
            self._catch_up(self._ring.end)
        start, self._batch_start = self._batch_start, self._ring.end
        return start != self._batch_start

    def finish(self) -> None:
        """The program has ended, so its last line is complete, and what the filter held back is no query."""
        rest = self._filter.flush()
        self._ring.append(rest, b"")
        feed(self._screen, rest)
        self._screen.finish()
        self._parse(b"")
        self._parsed = self._ring.end

    def _catch_up(self, stop: int) -> None:
        began, data = time.perf_counter(), self._ring.read(self._parsed, stop)
        self._parse(data)
        self._quick = time.perf_counter() - began < len(data) * _QUICK_SECONDS_PER_BYTE

    def _parse(self, data: bytes) -> None:
        offset = self._parsed
        self._parsed += len(data)
        feed(self._screen, data)
        if self._output.on_parsed:
            self._output.on_parsed(offset)

    def _start_of_mark(self, offset: int, head: bytes) -> int:
        """A mark too long for the filter to hold, as fish's with a long command, began in an earlier read."""
        if head in (b"\x1b]", b"\xc2\x9d"):
            return offset
        earliest = max(self._ring.start, offset - _LONGEST_MARK_BYTES)
        before, opener, body = self._ring.read(earliest, offset).rpartition(b"\x1b")
        still_open = opener and body.startswith(b"]133;") and b"\a" not in body
        return earliest + len(before) if still_open else offset

    def _parse_with_stops(self, start: int, scanned: Scanned) -> None:
        stops: list[tuple[int, bytes | Mark]] = [(mark.end, mark) for mark in scanned.marks]
        stops += scanned.queries
        for position, event in sorted(stops, key=itemgetter(0)):
            if start + position > self._parsed:
                self._catch_up(start + position)
            if not isinstance(event, bytes):
                began = self._start_of_mark(start + event.start, scanned.data[event.start : event.start + 2])
                self._marks.on_mark(event._replace(start=began, end=start + event.end))
                continue
            self._marks.on_query(event)
            if answer := self._screen.answer(event):
                self._on_answer(answer)
        if scanned.marks:
            self._marks.store_prompt()
        self._catch_up(self._ring.end)
