"""Whether a program has put anything on the screen yet. Some agents start on a blank one for seconds."""

import re

from orca_daemon.terminals.output.output import Output

_LOOKED_AT_BYTES = 4096  # more output than this is not just modes and queries
_INVISIBLE = re.compile(rb"\x1b[]P_^X][^\x07\x1b]*|\x1b\[[ -?]*[@-~]|\x1b[ -/]*[0-~]|[\x00-\x20\x7f]")


def has_drawn(output: Output, start: int | None) -> bool:
    """`start` is the offset at which the program began, where the shell has marked that."""
    ring = output.ring
    little = start is not None and ring.end - start < _LOOKED_AT_BYTES
    if little and not _INVISIBLE.sub(b"", ring.tail(start or 0, ring.end)):
        return False
    return any(output.screen.live.visible())
