"""A terminal's lines wherever they are: in its log, on their way there, or still in memory."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from orca_daemon.concurrency import Share
from orca_daemon.screen import Lines, Screen, Stretch
from orca_daemon.terminals.logs.files import LogFiles
from orca_daemon.terminals.logs.writer import LogWriter
from orca_daemon.terminals.output.screen import KeptScreen

# One read takes at most this much from a log, and then says `limited`.
MAX_READ_BYTES = 4 * 2**20
MAX_READ_LINES = 100_000
_NO_END = 2**62


class FrozenText:
    """The lines as they were at one moment, for a thread to go over. Its methods block."""

    def __init__(self, screen: Screen, log: LogFiles | None, unwritten: list[Stretch], end: int) -> None:
        self.screen = screen
        self.logged = log is not None
        # After a reboot the log can be a few seconds newer than the stored screen.
        self.screen_is_stale = screen.skip_to(end)
        self._log = log
        self._unwritten = unwritten

    def stretches(self, cursor: int) -> Iterator[Stretch]:
        """All from `cursor` on. The last has no lines, and tells where the next line will be."""
        in_memory = self.screen.oldest.first
        if self._log and cursor < self.screen.oldest.since:
            for stretch in itertools.chain(self._log.read(cursor, in_memory), self._unwritten):
                if (stretch := stretch.within(cursor, in_memory)).text:
                    cursor = stretch.end
                    yield stretch
        yield from self.screen.stretches(cursor)

    def read_from(self, cursor: int, limit: int | None, stop: int | None) -> Lines:
        lines: list[str] = []
        start, size, truncated, limited = cursor, 0, False, False
        most = MAX_READ_LINES if limit is None else min(limit, MAX_READ_LINES)
        end = _NO_END if stop is None else stop
        for stretch in self.stretches(cursor):
            truncated |= cursor < min(stretch.since, end)
            room = most - len(lines) if size < MAX_READ_BYTES else 0
            part = stretch.within(stretch.first, min(stretch.first + room, end))
            lines += part.lines()
            size += len(part.text)
            cursor = part.end
            limited = part.end < min(stretch.end, end)
            if limited or cursor >= end:
                break
        if stop is not None:
            return Lines(lines, min(cursor, stop), truncated, limited)
        return Lines(self.screen.unseen(start, lines), cursor, truncated or self.screen.alternate, limited)

    def read_last(self, limit: int | None) -> Lines:
        """What a person could scroll through, continued upwards where the scrollback has overflowed."""
        read = self.screen.read(None, limit)
        if self.screen_is_stale:
            return self._read_before(read.next_cursor, limit)._replace(next_cursor=read.next_cursor)
        if read.limited or not read.truncated:
            return read._replace(truncated=False)
        # The log takes over above the first line with a number, unless that line may have lost its start.
        shown = self.screen.shown()
        end = shown.screen_start if self.screen.alternate else len(read.lines)
        numbers = ((index, shown.number(index)) for index in range(1 if end > 1 else 0, end))
        index, stop = next(((index, n) for index, n in numbers if n is not None), (0, None))
        if stop is None:
            return read
        below = read.lines[index:]
        above = self._read_before(stop, None if limit is None else limit - len(below))
        return Lines(above.lines + below, read.next_cursor, above.truncated, above.limited)

    def _read_before(self, stop: int, limit: int | None) -> Lines:
        """The last lines before the one numbered `stop`."""
        held = [stretch for stretch in self.screen.stretches(0) if stretch.first <= stop]
        on_disk = self._log.read(0, stop, backwards=True) if self._log else ()
        parts: list[list[str]] = []
        most = MAX_READ_LINES if limit is None else min(limit, MAX_READ_LINES)
        size, truncated, limited = 0, False, False
        for stretch in itertools.chain(reversed(held), reversed(self._unwritten), on_disk):
            if stretch.first > stop:
                continue
            truncated |= stretch.end < stop
            end = min(stretch.end, stop)
            part = stretch.within(end - (most if size < MAX_READ_BYTES else 0), end)
            parts.append(part.lines())
            size, most, stop = size + len(part.text), most - len(parts[-1]), part.since
            if limited := part.first > stretch.first:
                break
        lines = list(itertools.chain.from_iterable(reversed(parts)))
        return Lines(lines, stop, truncated or (stop > 0 and not limited), limited)


class Text(NamedTuple):
    screen: KeptScreen
    log: LogWriter | None

    def freeze(self) -> Callable[[], FrozenText]:
        """Return a function for a thread to call, which gives the lines as they are now."""
        load = self.screen.freeze()
        if not (self.log and self.log.enabled):
            return lambda: FrozenText(load(), None, [], 0)
        files, unwritten, end = self.log.files, list(self.log.unwritten), self.log.files.end
        return lambda: FrozenText(load(), files, unwritten, end)

    async def read(
        self, share: Share, cursor: int | None, limit: int | None, stop: int | None = None
    ) -> Lines:
        """As `Screen.read`, but into the log. With `cursor`, `stop` is the number at which to end."""
        if stop is None and not self.log:
            return await self.screen.inspect(share, lambda screen: screen.read(cursor, limit), limit)

        def prepare() -> Callable[[], Lines]:
            load = self.freeze()
            return lambda: _read(load(), cursor, limit, stop)

        return await share.run_in_thread(prepare)


def _read(text: FrozenText, cursor: int | None, limit: int | None, stop: int | None) -> Lines:
    if cursor is None:
        return text.read_last(limit) if text.logged else text.screen.read(None, limit)
    if stop is not None or (text.logged and cursor < text.screen.oldest.since):
        return text.read_from(cursor, limit, stop)
    return text.screen.read(cursor, limit)
