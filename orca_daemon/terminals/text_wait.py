"""Waiting for text. Each wait renders the ring on a screen of its own.

So it sees every line of a flood that the terminal's screen skips, and with `since` it starts blank at
that offset, where only what follows can match.
"""

import asyncio
import time

from orca_daemon.protocol.terminals import WaitResult
from orca_daemon.screen import Screen
from orca_daemon.terminals.feeding import feed_slice
from orca_daemon.terminals.matcher import Matcher, compile_pattern
from orca_daemon.terminals.ring import Cursor
from orca_daemon.terminals.terminal import Terminal

_SCROLLBACK = 200  # enough to keep a long wrapped line together
_GRACE_SECONDS = 1.0  # past the timeout, to finish looking at what was there from the start
_BLOCK_BYTES = 16 * 1024  # of a flood, tested for the pattern as one text
_REST_SECONDS = 0.005  # with no more output, an unfinished line is not just a read that ended early


class _Reader:
    def __init__(self, terminal: Terminal, cursor: Cursor, screen: Screen, matcher: Matcher) -> None:
        self._terminal = terminal
        self._cursor = cursor
        self._screen = screen
        self._matcher = matcher
        self._render_until = 0
        self._resting_line: int | None = None

    async def step(self) -> None:
        ring, cursor, screen = self._terminal.ring, self._cursor, self._screen
        cursor.offset = max(cursor.offset, ring.start)
        stop = self._matcher.prepare(cursor.offset) or ring.end
        flood = min(stop, ring.run_end(cursor)) - cursor.offset > _BLOCK_BYTES and screen.can_fast_forward
        if flood and cursor.offset >= self._render_until:
            block = ring.read(cursor.offset, cursor.offset + _BLOCK_BYTES)
            # Only whole lines are passed over, so the first is rendered.
            first, last = block.find(b"\r\n") + 2, block.rfind(b"\r\n") + 2
            if first < last and await self._matcher.cannot_match(block[first:last]):
                screen.feed(block[:first])
                cursor.offset += first if screen.pending or not screen.can_fast_forward else last
                await asyncio.sleep(0)
                return
            self._render_until = cursor.offset + _BLOCK_BYTES
        await feed_slice(screen, ring, cursor, stop)
        # Lines that scroll by reach the matcher as they end, so a flood needs no look at the screen.
        if not flood:
            self._matcher.add_visible(screen)

    async def look_at_the_end(self, *, started_blank: bool) -> None:
        """Half of `port 8080` matches `port \\d+`, so the cursor's line counts only once it has rested."""
        terminal, screen = self._terminal, self._screen
        if screen.cursor_line != self._resting_line and terminal.running:
            self._resting_line = screen.cursor_line
            if (rest := terminal.activity.last_event + _REST_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(rest)
            if self._cursor.offset < terminal.ring.end:
                return
        self._matcher.add_cursor_line(screen)
        if started_blank and terminal.alternate:
            self._matcher.add_changes(screen.visible(), await terminal.parser.inspect(Screen.visible))


async def wait_for_text(
    terminal: Terminal, pattern: str, since: int | None, deadline: float, *, may_pause: bool
) -> WaitResult | None:
    matcher = Matcher(terminal, await compile_pattern(pattern), since)
    try:
        async with asyncio.timeout(deadline + _GRACE_SECONDS - time.monotonic()):
            cursor, screen = await _begin(terminal, matcher, since)
            if may_pause:
                terminal.flow.hold(cursor)
            try:
                return await _follow(
                    terminal, cursor, screen, matcher, deadline, started_blank=since is not None
                )
            finally:
                terminal.flow.release(cursor)
    except TimeoutError:
        return None


async def _begin(terminal: Terminal, matcher: Matcher, since: int | None) -> tuple[Cursor, Screen]:
    ring = terminal.ring
    if since is None:
        ansi, cursor, cols, rows = await terminal.snapshot(0)
        screen = Screen(cols, rows, _SCROLLBACK)
        await asyncio.to_thread(screen.feed, ansi.encode())
        matcher.prepare(cursor.offset)
        matcher.add_present(line for line in screen.visible_lines() if line[0] != screen.cursor_line)
    else:
        if since < ring.start == ring.end:  # it ended under an earlier daemon, which left only its screen
            stored = await terminal.parser.inspect(lambda screen: screen.read(None, None), whole=True)
            matcher.add_present(enumerate(stored.lines))
        cursor = ring.seek(since) or ring.earliest()
        screen = Screen(*ring.resize_at(cursor.resize)[1:], _SCROLLBACK)
    screen.on_line = matcher.add_completed
    return cursor, screen


async def _follow(
    terminal: Terminal,
    cursor: Cursor,
    screen: Screen,
    matcher: Matcher,
    deadline: float,
    *,
    started_blank: bool,
) -> WaitResult | None:
    ring, reader = terminal.ring, _Reader(terminal, cursor, screen, matcher)
    present_end, looked_at = ring.end, None
    while not (found := await matcher.search()):
        if cursor.offset < ring.end:
            if time.monotonic() > deadline and cursor.offset >= present_end:
                break
            await reader.step()
            terminal.flow.update()
        elif looked_at != cursor.offset:
            looked_at = cursor.offset
            await reader.look_at_the_end(started_blank=started_blank)
        elif not terminal.running or not await terminal.pulse.wait_before(deadline):
            break
    return found
