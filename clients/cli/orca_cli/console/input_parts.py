"""Cutting what the window sends into text, whole sequences and pastes. No I/O."""

import re
from typing import NamedTuple

_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_MAX_UNFINISHED = 256
# Only strings that begin like an answer count, because Alt-] and Alt-Shift-P send the same two bytes.
_STRING = rb"(?:\]\d|P[01]\$)[ -~]{0,200}"
_SEQUENCE = re.compile(rb"(\x1b(?:\[M[^\x1b]{3}|\[[0-?]*[ -/]*[@-~]|O[@-~]|%s(?:\a|\x1b\\)))" % _STRING)
_UNFINISHED = re.compile(rb"\x1b(?:\[[ -?]*|[]OP]|P[01]|%s\x1b?)?\Z" % _STRING)


class Part(NamedTuple):
    data: bytes
    pasted: bool = False  # in a bracketed paste, marks included, nothing is a key
    sent: int = 0  # how many bytes of it were given out before the rest came


class InputParts:
    """An unfinished sequence is held. If no more follows soon it was a key, such as Escape: call `flush`."""

    def __init__(self) -> None:
        self._unfinished = b""
        self._sent = 0  # how much of it `flush` has given out. It is remembered, for a slow link.
        self._in_paste = False

    @property
    def held(self) -> bytes:
        return self._unfinished[self._sent :]

    def feed(self, data: bytes) -> list[Part]:
        data, sent = self._unfinished + data, self._sent
        tail = _UNFINISHED.search(data, max(len(data) - _MAX_UNFINISHED, 0))
        data, self._unfinished = (data[: tail.start()], tail[0]) if tail else (data, b"")
        parts = []
        for piece in filter(None, _SEQUENCE.split(data)):
            self._in_paste |= piece == _PASTE_START
            if sent < len(piece):
                parts.append(Part(piece, self._in_paste, sent))
            self._in_paste &= piece != _PASTE_END
            sent = max(sent - len(piece), 0)
        self._sent = sent
        return parts

    def flush(self) -> list[Part]:
        held, self._sent = self.held, len(self._unfinished)
        return [Part(held, self._in_paste)] if held else []
