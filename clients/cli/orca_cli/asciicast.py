"""A terminal's stream as a recording in asciinema's format, version 2, which its 2 and 3 both play. No I/O.

The format is a line of JSON for the header, and one for each event. So a recording that is cut off after any
line is still whole.
"""

import codecs
import json
import time
from collections.abc import Callable

_FULL_RESET = "\x1bc"


def _line(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


class Recording:
    """Each method returns the lines to write. The header waits for the first event, which may give a size."""

    def __init__(
        self, title: str, size: tuple[int, int], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._title, self._size, self._clock = title, size, clock
        self._started: float | None = None
        # Events are text, and a read may end inside a character.
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def resize(self, size: tuple[int, int]) -> bytes:
        changed, self._size = size != self._size and self._started is not None, size
        return self._header() + (self._event("r", "{}x{}".format(*size)) if changed else b"")

    def output(self, data: bytes) -> bytes:
        return self._event("o", self._decoder.decode(data))

    def snapshot(self, ansi: str, size: tuple[int, int]) -> bytes:
        """It is drawn for a fresh terminal, so one that stands in for missed output follows a reset."""
        reset = _FULL_RESET * (self._started is not None)
        self._decoder.reset()
        return self.resize(size) + self._event("o", reset + ansi)

    def end(self) -> bytes:
        return self._event("o", self._decoder.decode(b"", final=True))

    def _header(self) -> bytes:
        if self._started is not None:
            return b""
        self._started = self._clock()
        width, height = self._size
        about = {"timestamp": int(time.time()), "title": self._title, "env": {"TERM": "xterm-256color"}}
        return _line({"version": 2, "width": width, "height": height, **about})

    def _event(self, kind: str, text: str) -> bytes:
        header = self._header()
        seconds = round(self._clock() - (self._started or 0), 6)
        return header + _line([seconds, kind, text]) if text else header
