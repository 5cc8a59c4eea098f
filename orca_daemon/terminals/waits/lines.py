"""The lines that a screen shows as output arrives, collected once for every wait that follows it."""

import itertools
from collections import deque
from dataclasses import dataclass

from orca_daemon.screen import Screen
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.shell.prompt import Prompt
from orca_daemon.terminals.waits.echo import EchoFilter, Line
from orca_daemon.terminals.waits.pattern import Candidate

MAX_BACKLOG = 2**20  # characters. A follower that is further behind goes back to the ring
_OVERHEAD = 100  # what a candidate costs besides its text
_FEW_FOLLOWERS = 8


class ScreenLines:
    """One screen's lines, less the echoes."""

    def __init__(self, screen: Screen, echoes: EchoFilter) -> None:
        self.screen = screen
        self.echoes = echoes
        self._completed: list[Line] = []
        self._seen: set[Line] = set()

    def collect(self) -> None:
        append = self._completed.append
        self.screen.on_line = lambda *line: append(line)

    def take_completed(self) -> list[Candidate]:
        """The lines that have ended since the last call, even if they have scrolled away."""
        if not self._completed:
            return []
        candidates = self.echoes.completed(self._completed)
        self._completed.clear()
        return candidates

    def take_changed(self) -> list[Candidate]:
        """The visible lines that differ from the last call's. A full-screen program never ends its lines."""
        lines, seen = self.visible(), self._seen
        self._seen = set(lines)
        return self.echoes.shown([line for line in lines if line not in seen])

    def visible(self) -> list[Line]:
        """All but the cursor's line, which may be half written."""
        cursor_line = self.screen.cursor_line
        return [line for line in self.screen.visible_lines() if line[0] != cursor_line]

    def at_cursor(self, whole: Screen, *, input_pending: bool) -> list[Candidate]:
        """`whole` is the terminal's own screen."""
        screen, (column, row) = self.screen, self.screen.cursor
        text = dict(screen.visible_lines()).get(screen.cursor_line, "")
        spaces = column - len(screen.visible()[row])
        return self.echoes.unfinished(text, spaces, whole, input_pending=input_pending)


def studied(screen: Screen, prompt: Prompt, offset: int) -> ScreenLines:
    """The lines of a screen that has output on it already, and stands at `offset`."""
    lines = ScreenLines(screen, EchoFilter(prompt, None))
    lines.echoes.move_to(offset)
    lines.echoes.study(lines.visible())
    return lines


@dataclass(slots=True, eq=False)
class Follower:
    next: int  # the number of the first candidate that it has not taken


class LiveLines:
    """The lines of the terminal's own screen, while anyone follows them.

    The cost to the program is the same for one follower as for thousands, since each is only a place in the
    backlog.
    """

    def __init__(self, output: Output, prompt: Prompt) -> None:
        self._output = output
        self._prompt = prompt
        self._lines: ScreenLines | None = None
        self._followers: set[Follower] = set()
        self._backlog: deque[Candidate] = deque()
        self._dropped = self._size = 0
        self._looked_at = output.ring.latest()

    @property
    def lines(self) -> ScreenLines:
        assert self._lines
        return self._lines

    def join(self) -> Follower:
        """The program must be running."""
        output = self._output
        if not self._lines:
            self._lines = studied(output.screen.live, self._prompt, output.ring.end)
            self._lines.take_changed()
            self._lines.collect()
            output.on_parsed = self._on_parsed
        self._lines.echoes.stop_expecting_old_echoes()
        self._followers.add(follower := Follower(self._dropped + len(self._backlog)))
        return follower

    def leave(self, follower: Follower) -> None:
        self._followers.remove(follower)
        if not self._followers:
            self._output.on_parsed = self.lines.screen.on_line = None
            self._lines, self._size = None, 0
            self._backlog.clear()

    def take(self, follower: Follower) -> list[Candidate] | None:
        """What is new to that follower, up to the end of the ring. None if it has fallen too far behind."""
        ring, looked_at = self._output.ring, self._looked_at
        if (looked_at.offset, looked_at.resize) != (ring.end, ring.resizes):
            self._looked_at = ring.latest()
            self._add(self.lines.take_changed())
        if follower.next < self._dropped:
            return None
        taken = list(itertools.islice(self._backlog, follower.next - self._dropped, None))
        follower.next += len(taken)
        if len(self._followers) <= _FEW_FOLLOWERS:
            for _ in range(self._dropped, min(other.next for other in self._followers)):
                self._drop_oldest()
        return taken

    def _on_parsed(self, offset: int) -> None:
        self.lines.echoes.move_to(offset)
        self._add(self.lines.take_completed())

    def _add(self, candidates: list[Candidate]) -> None:
        self._backlog += candidates
        self._size += sum([len(candidate.text) + _OVERHEAD for candidate in candidates])
        while self._size > MAX_BACKLOG and len(self._backlog) > len(candidates):
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        self._size -= len(self._backlog.popleft().text) + _OVERHEAD
        self._dropped += 1
