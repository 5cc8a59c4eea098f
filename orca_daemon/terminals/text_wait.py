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
from orca_daemon.terminals.ring import Cursor, Ring
from orca_daemon.terminals.terminal import Terminal

_SCROLLBACK = 200  # enough to keep a long wrapped line together
_GRACE_SECONDS = 1.0  # past the timeout, to finish looking at what was there from the start
_BLOCK_BYTES = 32 * 1024  # of a flood, tested for the pattern as one text


class _Reader:
    def __init__(self, ring: Ring, cursor: Cursor, screen: Screen, matcher: Matcher) -> None:
        self._ring = ring
        self._cursor = cursor
        self._screen = screen
        self._matcher = matcher
        self._render_until = 0

    async def step(self) -> None:
        ring, cursor = self._ring, self._cursor
        stop = self._matcher.prepare(cursor.offset) or ring.end
        flood = (
            min(stop, ring.run_end(cursor)) - cursor.offset > _BLOCK_BYTES and self._screen.can_fast_forward
        )
        if flood and cursor.offset >= self._render_until:
            block = ring.read(cursor.offset, cursor.offset + _BLOCK_BYTES)
            # Only whole lines are passed over, so the first is rendered.
            first, last = block.find(b"\r\n") + 2, block.rfind(b"\r\n") + 2
            if first < last and self._matcher.cannot_match(block[first:last]):
                self._screen.feed(block[:first])
                cursor.offset += first if self._screen.pending or not self._screen.can_fast_forward else last
                await asyncio.sleep(0)
                return
            self._render_until = cursor.offset + _BLOCK_BYTES
        await feed_slice(self._screen, ring, cursor, stop)
        # Lines that scroll by reach the matcher as they end, so a flood needs no look at the screen.
        if not flood:
            self._matcher.look(self._screen)


async def wait_for_text(
    terminal: Terminal, pattern: str, since: int | None, deadline: float
) -> WaitResult | None:
    ring, matcher = terminal.ring, Matcher(terminal, await compile_pattern(pattern), since)
    if since is None:
        ansi, cursor, cols, rows = await terminal.snapshot(0)
    else:
        ansi, cursor = "", ring.seek(since) or ring.earliest()
        _, cols, rows = ring.resize_at(cursor.resize)
    screen = Screen(cols, rows, _SCROLLBACK)
    reader, present_end, looked_at = _Reader(ring, cursor, screen, matcher), ring.end, cursor.offset
    terminal.flow.hold(cursor)
    try:
        if since is None:
            await asyncio.to_thread(screen.feed, ansi.encode())
            matcher.prepare(cursor.offset)
            matcher.look_at_present(screen)
        screen.on_line = matcher.on_line
        while not matcher.found:
            if cursor.offset < ring.end:
                if time.monotonic() > deadline + (_GRACE_SECONDS if cursor.offset < present_end else 0):
                    break
                await reader.step()
                terminal.flow.update()
            elif since is not None and terminal.alternate and looked_at != cursor.offset:
                looked_at = cursor.offset
                matcher.look_at_changes(screen.visible(), await terminal.parser.inspect(Screen.visible))
            elif not terminal.running or not await terminal.pulse.wait_before(deadline):
                break
    finally:
        terminal.flow.release(cursor)
    return matcher.found
