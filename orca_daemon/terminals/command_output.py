"""One command's output, for `terminal.read`.

While the ring has all of it, it is rendered afresh on a blank screen, as a run's is. That is exact, whatever
a later resize or program did to its rows. After that its lines come from the transcript and the log.
"""

from orca_daemon.concurrency import Share
from orca_daemon.screen import Lines
from orca_daemon.terminals.logs.text import Text
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.text import render_text
from orca_daemon.terminals.storage.commands import Entry

_NO_END = 2**53


async def read(
    entry: Entry, output: Output, text: Text, share: Share, epoch: int, cursor: int | None, limit: int | None
) -> Lines:
    if cursor is None and entry.epoch == epoch and (whole := await _from_ring(entry, output, share, limit)):
        return whole
    lines = await _from_transcript(entry, text, share, cursor, limit)
    # The machine may have gone down between storing the commands and storing the screen.
    return lines._replace(truncated=True) if entry.ending and entry.ending.offset > output.ring.end else lines


async def _from_ring(entry: Entry, output: Output, share: Share, limit: int | None) -> Lines | None:
    async with share.alone:
        ring, ending = output.ring, entry.ending
        end = ending.offset if ending else ring.end
        if end > ring.end or not ring.seek(entry.offset):
            return None
        next_cursor = ending.line + bool(ending.unfinished) if ending else output.screen.live.next_cursor
        rendered, truncated = await render_text(output, share, entry.offset, end, may_pause=False)
    if truncated:
        return None
    lines = rendered.removesuffix("\n").split("\n") if rendered else []
    first = 0 if limit is None else max(len(lines) - limit, 0)
    return Lines(lines[first:], next_cursor, truncated=False, limited=first > 0)


async def _from_transcript(
    entry: Entry, text: Text, share: Share, cursor: int | None, limit: int | None
) -> Lines:
    ending = entry.ending
    end = ending.line if ending else _NO_END
    # The unfinished lines all count as the line numbered `end`.
    unfinished = ending.unfinished if ending and (cursor or 0) <= end else []
    start = max(cursor or 0, entry.line)
    last_ones = cursor is None and limit is not None
    if cursor is None and limit is not None:
        now = ending.line if ending else (await text.read(share, None, 0)).next_cursor
        start = max(start, now - max(limit - len(unfinished), 0))
    if start > end:
        return Lines([], start, truncated=False, limited=False)
    read = await text.read(share, start, limit, end)
    if last_ones and start > entry.line:
        gone = read.truncated or (await text.read(share, entry.line, 0, end)).truncated
        lines = [*read.lines, *unfinished]
        return Lines(lines[max(len(lines) - (limit or 0), 0) :], now + bool(unfinished), gone, limited=True)
    if not unfinished or read.limited:
        return read
    if limit is not None and len(read.lines) >= limit:
        return read._replace(limited=True)
    return Lines([*read.lines, *unfinished], end + 1, read.truncated, limited=False)
