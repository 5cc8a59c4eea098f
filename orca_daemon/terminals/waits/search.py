"""One pass over a terminal's text, for all the waits of one caller that start at the same place.

Usually it follows the terminal's own screen. But a wait with `since` must not match older text that is still
on that screen, so its search starts as a replay on a blank one, and moves over once the two look the same.
A search that falls behind goes back to a replay, so it misses only what has left the ring.
"""

import asyncio
import time
from dataclasses import dataclass
from functools import partial

from orca_daemon.concurrency import Changes, Share
from orca_daemon.protocol.terminals import WaitResult
from orca_daemon.screen import Screen
from orca_daemon.terminals.lifecycle import Lifecycle
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.replay import Replay
from orca_daemon.terminals.output.ring import Cursor
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.waits.echo import EchoFilter
from orca_daemon.terminals.waits.lines import Follower, LiveLines, ScreenLines, studied
from orca_daemon.terminals.waits.pattern import Candidate, Pattern

_INLINE_STEPS = 500_000  # instructions times characters; a search that may take more leaves the event loop
_CALL_STEPS = 1000  # what one call of RE2 costs, in the same unit
_REST_SECONDS = 0.005  # with no more output, an unfinished line is not just a read that ended early
_SCROLLBACK = 0  # lines reach the search as they end


@dataclass(slots=True, eq=False)
class Sought:
    """A pattern, for however many waits have it."""

    pattern: Pattern
    waits: int = 0
    found: WaitResult | None = None


class Search:
    def __init__(self, life: Lifecycle, output: Output, shell: Shell, live: LiveLines, share: Share) -> None:
        self.sought: dict[str, Sought] = {}
        self.progress = Changes()
        self.begun = False  # from then on a new wait would miss something
        self.looked = False  # it has been through all that was there at its start
        self.searched_to = -1  # an offset. The cursor's line there has been searched too
        self.eager = False  # it announces each step of that
        self.missed = False  # some output left the ring before it was searched
        self._life = life
        self._output = output
        self._shell = shell
        self._live = live
        self._share = share
        self._place = output.ring.latest()  # all output before it has been searched
        self._follower: Follower | None = None
        self._replay: tuple[Replay, ScreenLines] | None = None
        self._resting_line: int | None = None

    async def run(self, start: int, *, with_screen: bool, may_pause: bool) -> None:
        """Search the output from `start`, and with `with_screen` what is on the screen too, until the program
        has ended. With `may_pause`, a flood is slowed rather than missed in part.
        """
        ring, pressure = self._output.ring, self._output.pressure
        self._place.offset = max(start, ring.start)
        if may_pause:
            pressure.hold(self._place)
        try:
            async with self._share.alone:
                await self._share.turn()
                self.begun = True
                await self._match(await self._begin(start, with_screen))
                await self._catch_up()
            while True:
                running, end = self._life.running, Cursor(self._place.offset, ring.resizes)
                if await self._look_at_the_end():
                    self.searched_to = end.offset
                    if not running:
                        return
                if self.eager or not self.looked:
                    self.looked = True
                    self.progress.announce()
                while (ring.end, ring.resizes, self._life.running) == (end.offset, end.resize, True):
                    await self._output.changes.wait()
                async with self._share.alone:
                    await self._catch_up()
        finally:
            pressure.release(self._place)
            self._leave_live()

    async def _begin(self, start: int, with_screen: bool) -> list[Candidate]:
        ring, prompt, kept = self._output.ring, self._shell.prompt, self._output.screen
        present: list[Candidate] = []
        if with_screen and self._life.running:
            self._follower, lines = self._live.join(), self._live.lines
            present = self._share.charge(lambda: lines.echoes.shown(lines.visible()))
        elif with_screen:

            def last_screen(screen: Screen) -> list[Candidate]:
                lines = studied(screen, prompt, ring.end)
                return lines.echoes.shown(lines.visible()) + lines.at_cursor(screen, input_pending=False)

            present = await kept.inspect(self._share, last_screen, 0)
        elif start < ring.start == ring.end:  # its ring is gone, so its history is all that can be searched
            read = await kept.inspect(self._share, lambda screen: screen.read(None, None), None)
            present = [Candidate("\n".join(read.lines))]
        if not with_screen:
            self._start_replay(start, since=start)
        elif start < ring.end:  # it has `alsoSince`, or more has come while it waited for its turn
            await self._look_back(start, ring.end)
        return present

    async def _look_back(self, start: int, stop: int) -> None:
        """Search the output that led to the present screen. The search then carries on with that screen."""
        replay = Replay(self._output, self._share, self._line_start(start), _SCROLLBACK)
        lines = ScreenLines(replay.screen, EchoFilter(self._shell.prompt, None))
        lines.collect()
        while (offset := replay.cursor.offset) < stop:
            goal = start if offset < start else stop
            await replay.step(partial(_next_stop, lines, replay, goal))
            candidates = self._share.charge(lambda: lines.take_completed() + lines.take_changed())
            self.missed |= replay.missed
            if replay.cursor.offset > start:  # before that, it only fills in the start of the line
                self._move_to(replay.cursor.offset)
                await self._match(candidates)

    def _start_replay(self, start: int, since: int | None) -> None:
        replay = Replay(self._output, self._share, start, _SCROLLBACK)
        self._replay = replay, ScreenLines(replay.screen, EchoFilter(self._shell.prompt, since))
        self._replay[1].collect()
        self._place.offset = replay.cursor.offset
        self.missed |= replay.missed

    def _go_back(self) -> None:
        """Replay from the start of the line at which the search stands."""
        self._leave_live()
        self._start_replay(self._line_start(self._place.offset), since=None)

    def _line_start(self, offset: int) -> int:
        ring = self._output.ring
        if offset > ring.start and not ring.on_disk:
            offset -= len(ring.tail(0, offset).rpartition(b"\n")[2])
        return offset

    def _leave_live(self) -> None:
        if self._follower:
            self._live.leave(self._follower)
            self._follower = None

    async def _catch_up(self) -> None:
        """Search all the output that is there now."""
        ring, goal = self._output.ring, self._output.ring.end
        if follower := self._follower:
            candidates = await self._share.run(lambda: self._live.take(follower))
            if candidates is not None:
                self._move_to(ring.end)
                await self._match(candidates)
                return
            self._go_back()
        while self._replay:
            await self._match(await self._replay_step(*self._replay))
            if self._place.offset >= goal:
                break

    async def _replay_step(self, replay: Replay, lines: ScreenLines) -> list[Candidate]:
        ring = self._output.ring
        await replay.step(lambda: lines.echoes.move_to(replay.cursor.offset) or ring.end)
        self.missed |= replay.missed
        self._move_to(replay.cursor.offset)
        candidates = self._share.charge(lambda: lines.take_completed() + lines.take_changed())
        if replay.cursor.offset == ring.end and self._life.running and self._looks_live(replay.screen):
            self._replay, self._follower, self._resting_line = None, self._live.join(), None
        return candidates

    def _looks_live(self, screen: Screen) -> bool:
        live = self._output.screen.live
        # Under a full-screen program lies another screen, whose old text would come back.
        if live.alternate or (live.cursor, live.pending) != (screen.cursor, screen.pending):
            return False
        ours, its = self._share.charge(lambda: (screen.visible_lines(), live.visible_lines()))
        return [text for _, text in ours] == [text for _, text in its]

    def _move_to(self, offset: int) -> None:
        self._place.offset = offset
        self._output.pressure.update()

    async def _look_at_the_end(self) -> bool:
        """Search the cursor's line, unless there is more output to search first. Say whether that was done.

        Half of `port 8080` matches `port \\d+`, so the line counts only once it has rested for a moment.
        """
        output, share = self._output, self._share
        if not (lines := self._replay[1] if self._replay else self._follower and self._live.lines):
            return True
        if lines.screen.cursor_line != self._resting_line and self._life.running:
            self._resting_line = lines.screen.cursor_line
            quiet_since = max(output.last_time, self._shell.last_write)
            if (rest := quiet_since + _REST_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(rest)
        async with share.alone:
            await share.turn()
            if self._place.offset < output.ring.end:
                return False
            whole = lines.screen if output.screen.is_put_away else output.screen.live
            candidates = share.charge(lambda: lines.at_cursor(whole, input_pending=self._shell.input_pending))
            if self._replay:
                # A full-screen program writes only the cells that differ, so a match needs just one of those.
                rows = await output.screen.inspect(share, lambda s: s.visible() if s.alternate else [], 0)
                changes = zip(rows, lines.screen.visible() if rows else (), strict=False)
                candidates += [Candidate(row, "", new) for row, new in changes if new]
            await self._match(candidates)
        return True

    async def _match(self, candidates: list[Candidate]) -> None:
        if not candidates:
            return
        wanted = [sought for sought in self.sought.values() if not sought.found]

        def find_all() -> bool:
            for sought in wanted:
                sought.found = sought.pattern.find(candidates) if sought.waits else None
            return any(sought.found for sought in wanted)

        characters = sum([len(candidate.text) for candidate in candidates])
        steps = sum(s.pattern.instructions * characters + _CALL_STEPS * len(candidates) for s in wanted)
        if await (
            self._share.run(find_all)
            if steps <= _INLINE_STEPS
            else self._share.run_in_thread(lambda: find_all)
        ):
            self.progress.announce()


def _next_stop(lines: ScreenLines, replay: Replay, goal: int) -> int:
    return min(lines.echoes.move_to(replay.cursor.offset) or goal, goal)
