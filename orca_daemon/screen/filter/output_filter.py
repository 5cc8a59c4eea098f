"""The filter that every byte of output passes before any client sees it.

It takes queries out, so that only the daemon can answer them, and finds prompt marks. Most reads need only
the quick pass; the others go through `Scan`.
"""

import re
from collections.abc import Sequence

import msgspec

from orca_daemon.screen.filter.quick import skip_harmless
from orca_daemon.screen.filter.scan import Mark, Scan, partial_character

# Reads often end inside a CSI. `Scan` would hold these back too, but takes longer to say so.
_USUAL_TAIL = re.compile(rb"\x1b(?:\[[0-?]{0,60})?|\xc2")


class Scanned(msgspec.Struct, gc=False):
    data: bytes  # the stream as clients get it
    queries: Sequence[tuple[int, bytes]] = ()  # the position in `data`, and the query in its usual spelling
    marks: Sequence[Mark] = ()


class OutputFilter:
    """A read may end inside a character or a sequence, so two things are scanned again with the next read.

    `_held` is the end of the output that was kept back, because it may turn out to be a query or a mark.
    `_sent` comes before it, and stands for something unfinished that clients already have.
    """

    def __init__(self, state: bytes = b"") -> None:
        size = 2 + int.from_bytes(state[:2])
        self._sent, self._held = bytes(state[2:size]), bytes(state[size:])

    @property
    def state(self) -> bytes:
        """All that a new filter needs to carry on: at most 2,048 bytes, and none in the ground state."""
        if not (self._sent or self._held):
            return b""
        return len(self._sent).to_bytes(2) + self._sent + self._held

    def flush(self) -> bytes:
        held, self._sent, self._held = self._held, b"", b""
        return held

    def feed(self, data: bytes) -> Scanned:
        sent = len(self._sent)
        if sent or self._held:
            data = self._sent + self._held + data
        elif len(data) == 1 and 0x20 <= data[0] < 0x7F:  # the echo of a key
            return Scanned(data)
        end = skip_harmless(data, 0)
        if end == len(data) and not sent and data[-1:] < b"\x80":  # most reads leave nothing unfinished
            self._held = b""
            return Scanned(data)
        if end < len(data) and (end < sent or not _USUAL_TAIL.fullmatch(data, end)):
            scan = Scan(data, sent)
            self._sent, self._held = scan.run(end)
            return Scanned(bytes(scan.out[sent:]), scan.queries or (), scan.marks or ())
        self._held, data = data[end:], data[:end]
        self._sent = partial_character(data)
        return Scanned(data[sent:])
