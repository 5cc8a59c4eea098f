"""The transcript as numbered stretches of plain text, which is how a log keeps it and a search reads it."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from orca_daemon.screen.engine.log import Log
from orca_daemon.screen.engine.revisions import Revisions
from orca_daemon.screen.engine.transcript import Transcript

_MAX_LINES = 2048  # joining them holds the GIL


class Stretch(NamedTuple):
    """Lines whose numbers follow one another."""

    # Numbers can skip, so `first` alone would not tell a skip from a loss. No line has a number from `since`
    # up to `first`: a reader whose cursor is below `since` has missed some.
    since: int
    first: int
    end: int  # one past the last line's number
    text: bytes  # UTF-8, with a line feed after each line

    def within(self, start: int, stop: int) -> "Stretch":
        """The part that is numbered from `start` up to `stop`. It may be empty."""
        first = min(max(start, self.first), self.end)
        end = max(min(stop, self.end), first)
        if (first, end) == (self.first, self.end):
            return self
        lines = self.text.split(b"\n")[first - self.first : end - self.first]
        return Stretch(self.since if first == self.first else first, first, end, b"\n".join([*lines, b""]))

    def lines(self) -> list[str]:
        return self.text.decode(errors="replace").split("\n")[:-1]


def held(transcript: Transcript, cursor: int, spare: int = 0) -> Iterator[Stretch]:
    """The lines from `cursor` on, without the last `spare`. Those that have spilled are included."""
    log, revisions = transcript.log, transcript.revisions
    spill, steps = log.spill or [], revisions.steps
    start = max(revisions.position(cursor, transcript.count), log.oldest)
    end = transcript.count - spare
    if start >= end:
        return
    lines = spill[start - log.oldest : end - log.oldest]
    if end > log.dropped:
        lines += transcript.lines(max(start, log.dropped), end)
    at = start
    while at < end:
        step = bisect_right(steps, at, key=itemgetter(0))
        after = min(at + _MAX_LINES, end, steps[step][0] if step < len(steps) else end)
        first, text = revisions.number(at), "\n".join(lines[at - start : after - start]) + "\n"
        yield Stretch(_since(revisions, at), first, first + after - at, text.encode())
        at = after


def empty_at(transcript: Transcript, position: int) -> Stretch:
    """No lines, just before the one at this position."""
    number = transcript.revisions.number(position)
    return Stretch(_since(transcript.revisions, position), number, number, b"")


def skip_to(transcript: Transcript, cursor: int) -> None:
    """Behave as if the lines up to `cursor`, which lies past the end, had come and been dropped."""
    count, spill = transcript.count, transcript.log.spill
    transcript.log = Log(transcript.log.limit, (), count + 1)  # one dropped line stands for them all
    transcript.log.spill = None if spill is None else []
    transcript.revisions = Revisions([(count, cursor - 1 - count)])


def _since(revisions: Revisions, position: int) -> int:
    return revisions.number(position - 1) + 1 if position else 0
