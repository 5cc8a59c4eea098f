"""A stretch of output as the text that a person would have seen."""

import contextlib
from functools import partial

from orca_daemon.concurrency import Share
from orca_daemon.screen import Screen
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.replay import Replay
from orca_daemon.terminals.output.screen import is_heavy

MAX_ROWS = 100_000


async def render_text(
    output: Output, share: Share, start: int, stop: int, *, may_pause: bool = True
) -> tuple[str, bool]:
    """Return the text between two offsets, and whether its start had to be dropped."""
    if start >= stop:
        return "", False
    replay = Replay(output, share, start, MAX_ROWS)
    screen = replay.screen
    with replay.holding() if may_pause else contextlib.nullcontext():
        while replay.cursor.offset < stop:
            await replay.step(lambda: stop)
    work = partial(_text, screen, replay.missed)
    return await (share.run_in_thread(lambda: work) if is_heavy(screen) else share.run(work))


def _text(screen: Screen, missed: bool) -> tuple[str, bool]:
    read = screen.read(None, MAX_ROWS)
    lines = list(read.lines)
    if missed and not read.limited and len(lines) > 1:
        del lines[0]  # it may start in the middle of a character or a sequence
    # Blank rows above the cursor are the line feeds that ended the output.
    last_written = max((y for y, row in enumerate(screen.visible()) if row), default=0)
    ending = "\n" * max(0, screen.cursor[1] - last_written)
    return "\n".join(lines).rstrip("\n") + ending, missed or read.truncated or read.limited
