"""Cutting a program's output only between sequences and characters. No I/O."""

import re

_MAX_HELD = 16 * 1024  # more than any sequence that sets something; a longer one is an image or a clipboard
_UNFINISHED = re.compile(rb"\x1b(?:[ -/]*|\[[ -?]*|\][^\a\x18\x1a\x1b]*\x1b?)")
_OPEN_STRING = re.compile(rb"\x1b(?:\][^\a\x18\x1a]*|[PX^_][^\x18\x1a]*)")
_PARTIAL_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")
_C1 = re.compile(rb"\xc2([\x88\x90\x98\x9b-\x9f])")


class Framing:
    """So each sequence can be read whole, and our own can be put between the program's."""

    def __init__(self) -> None:
        self._held = b""
        self._string = b""  # the two bytes that opened a string which is passed on while it is unfinished

    @property
    def in_string(self) -> bool:
        return bool(self._string)

    def feed(self, data: bytes) -> bytes:
        data = self._held + data
        if b"\xc2" in data:  # windows disagree about the eight-bit spellings, which the daemon's screen obeys
            data = _C1.sub(lambda control: bytes([0x1B, control[1][0] - 0x40]), data)
        cut = _end_of_whole(data)
        data, self._held = data[:cut], data[cut:]
        if (start := data.rfind(b"\x1b")) >= 0:
            self._string = data[start : start + 2] if _OPEN_STRING.fullmatch(data, start) else b""
        elif self._string and not _OPEN_STRING.fullmatch(self._string + data):
            self._string = b""
        return data


def _end_of_whole(data: bytes) -> int:
    earliest = max(len(data) - _MAX_HELD, 0)
    # An ESC at the very end may be half of the terminator of the sequence before it.
    for start in data.rfind(b"\x1b", earliest, -1), data.rfind(b"\x1b", earliest):
        if start >= 0 and _UNFINISHED.fullmatch(data, start):
            return start
    partial = _PARTIAL_CHARACTER.search(data, max(len(data) - 3, 0))
    return partial.start() if partial else len(data)
