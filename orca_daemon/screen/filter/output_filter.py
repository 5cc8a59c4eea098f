"""The cheap scan that every byte of output passes before any client sees it.

It takes queries out, so that only the daemon can answer them, and finds prompt marks. Most reads need only
the quick look taken here; the others go through `Scan`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from orca_daemon.screen.filter.scan import C1_LEAD, Mark, Scan, partial_character

# Plain output is text, TAB, CR, LF, SGR, EL 0, and the `ESC ( B` in terminfo's sgr0.
_OTHER_ESCAPE = re.compile(rb"\x1b(?!\[[0-;]*+m|\[K|\(B)")
_MAY_BECOME_PLAIN = re.compile(rb"\x1b(?:\[[0-;]{0,60}|\()?")
_PLAIN_BYTES = bytes(byte for byte in range(256) if byte >= 0x20 or byte in b"\t\n\r\x1b")
_C1 = re.compile(rb"\xc2[\x80-\x9f]")


class Scanned(NamedTuple):
    data: bytes  # the stream as clients get it
    queries: Sequence[tuple[int, bytes]]  # the position in `data`, and the query in its usual spelling
    marks: Sequence[Mark]
    plain: bool  # `data` is only what `Screen.fast_forward` can skip


class OutputFilter:
    """Between calls it remembers two things: `_held`, which is not yet passed on, and before that `_sent`,
    which stands for an unfinished character or sequence that is. Both are scanned again with the next bytes.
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
        skip = len(self._sent)
        if skip or self._held:
            data = self._sent + self._held + data
        elif len(data) == 1 and 0x20 <= data[0] < 0x7F:  # the echo of a key
            return Scanned(data, (), (), True)
        has_c1 = C1_LEAD in data and _C1.search(data) is not None
        other = _OTHER_ESCAPE.search(data)
        # Reads often end inside a character or an SGR, which must not spoil a plain flood.
        end = other.start() if other else len(data) - data.endswith(C1_LEAD)
        if has_c1 or (other and (end < skip or not _MAY_BECOME_PLAIN.fullmatch(data, end))):
            scan = Scan(data, skip, has_c1)
            self._sent, self._held = scan.run()
            return Scanned(bytes(scan.out[skip:]), scan.queries, scan.marks, False)
        self._held, data = data[end:], data[:end]
        self._sent = partial_character(data)
        return Scanned(data[skip:], (), (), not data.translate(None, _PLAIN_BYTES))
