"""The output filter's thorough pass, over those sequences of a read that the quick pass does not know.

It reads sequences as xterm.js does, so a query is found however it is spelled: with C1 controls, leading
zeros, or control characters and invalid UTF-8 in its middle.
"""

import codecs
import functools
import re
from typing import NamedTuple

from orca_daemon.screen.filter import queries
from orca_daemon.screen.filter.quick import C1_LEAD, skip_harmless
from orca_daemon.screen.syntax import CAN, CONTROLS, MAX_PARAMETERS, normalize, parse_osc, split_controls

MAX_HELD = 2000
_MAX_CACHED_LENGTH = 256

# The start of any sequence: ESC, or the C1 control for DCS, SOS, CSI, OSC, PM or APC.
_OPENER = re.compile(rb"\x1b|\xc2[\x90\x98\x9b\x9d-\x9f]")
# What a sequence may have in its middle and still go on: controls, DEL, byte order marks and invalid UTF-8.
_NOISE = rf"{CONTROLS}\x7f\ufeff\udc80-\udcff"
_ENDS = r"\x18\x1a\x1b\x80-\x9f"
# A group matches if the sequence is finished.
_SEQUENCE = re.compile(
    rf"""(?:\x1b[{_NOISE}]*+\[|\x9b) [ -?{_NOISE}]*+ ([@-~])?
       | (?:\x1b[{_NOISE}]*+\]|\x9d) [^\x07{_ENDS}]*+ ([\x07\x18\x1a\x9c]|\x1b\\)?
       | (?:\x1b[{_NOISE}]*+[PX^_]|[\x90\x98\x9e\x9f]) [^{_ENDS}]*+ ([\x18\x1a\x9c]|\x1b\\)?
       | \x1b [ -/{_NOISE}]*+ ([0-~])?""",
    re.VERBOSE,
)
_STRING_KINDS = tuple(f"\x1b{kind}" for kind in "]PX^_")
_MARK = re.compile(r"([A-D])(?:$|;(-?[0-9]{1,10}(?=;|$))?)")
_PARTIAL_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")


class Mark(NamedTuple):
    """An OSC 133 prompt mark, and where it lies in `Scanned.data`."""

    start: int
    end: int
    kind: str
    status: int | None


class _Reading(NamedTuple):
    sequence: str  # in its usual spelling
    size: int  # of the spelling that was met, in bytes
    finished: bool
    residue: bytes | None = None  # only for a query: what else it did, which must stay in the stream
    mark: tuple[str, int | None] | None = None


def _read(data: bytes) -> _Reading:
    """Read the sequence that `data` starts with."""
    match = _SEQUENCE.match(data.decode(errors="surrogateescape"))
    assert match
    controls, sequence = split_controls(normalize(match[0]))
    reading = _Reading(sequence, len(match[0].encode(errors="surrogateescape")), match.lastindex is not None)
    if queries.is_query(sequence):
        return reading._replace(residue=("".join(controls) + queries.settings_in(sequence)).encode())
    if (osc := parse_osc(sequence)) and osc[0] == 133 and (mark := _MARK.match(osc[1])):
        return reading._replace(mark=(mark[1], int(mark[2]) if mark[2] and mark[1] == "D" else None))
    return reading


_read_cached = functools.lru_cache(maxsize=512)(_read)


class Scan:
    """The first `sent` bytes of `data` stand for output that clients already have. They start `out` too."""

    def __init__(self, data: bytes, sent: int) -> None:
        self.out = bytearray()
        self.queries: list[tuple[int, bytes]] = []
        self.marks: list[Mark] = []
        self._sent = data[:sent]
        tail = data[-3:]
        self._partial = tail[codecs.utf_8_decode(tail, "surrogateescape", False)[1] :]
        self._data = data.removesuffix(self._partial)
        self._copied = 0
        self._cut_at, self._cut = -1, ""  # the last sequence that another cut short

    def run(self, harmless: int = 0) -> tuple[bytes, bytes]:
        """Return what stands for the unfinished end of `out`, and what is held back.

        The first `harmless` bytes are known to need no look.
        """
        data = self._data
        end = harmless
        while opener := _OPENER.search(data, skip_harmless(data, end)):
            start = opener.start()
            # A sequence ends no later than the next one starts, or with the ESC \ that is found there.
            following = _OPENER.search(data, start + 1)
            spelling = data[start : following.start() + 2 if following else None]
            read = _read_cached if len(spelling) <= _MAX_CACHED_LENGTH else _read
            sequence, size, finished, residue, mark = read(spelling)
            end = start + size
            if not finished and self._may_go_on(sequence, end):
                return self._carry(start, sequence)
            # Whatever ends a string also makes it take effect.
            if finished or sequence.startswith(_STRING_KINDS):
                if residue is not None:
                    self._remove(start, end, sequence, residue)
                    continue
                if mark:
                    self._note_mark(start, end, *mark)
            if not finished and following and following.start() == end:
                self._cut_at, self._cut = end, sequence
        self._copy_to(len(data))
        if self._partial == C1_LEAD:
            return partial_character(self.out), C1_LEAD
        self.out += self._partial
        return partial_character(self.out), b""

    def _may_go_on(self, sequence: str, end: int) -> bool:
        if self._data[end : end + 2] == b"\x1b":  # the backslash that may follow would be part of a string
            return sequence.startswith(_STRING_KINDS) and queries.may_matter(sequence)
        return end == len(self._data)

    def _copy_to(self, position: int) -> None:
        self.out += self._data[self._copied : position]
        self._copied = position

    def _remove(self, start: int, end: int, query: str, residue: bytes) -> None:
        self._copy_to(start)
        self._copied = end
        if len(self.out) < len(self._sent):  # too long to hold, so it can only be cancelled
            self.out += self._sent + CAN.encode()
            return
        if start == self._cut_at or partial_character(self.out):
            self.out += CAN.encode()
        self.out += residue
        self.queries.append((len(self.out) - len(self._sent), query.encode()))

    def _note_mark(self, start: int, end: int, kind: str, status: int | None) -> None:
        self._copy_to(start)
        first = max(len(self.out) - len(self._sent), 0)
        self._copy_to(end)
        if (after := len(self.out) - len(self._sent)) > 0:
            self.marks.append(Mark(first, after, kind, status))

    def _carry(self, start: int, sequence: str) -> tuple[bytes, bytes]:
        """Hold back the unfinished sequence at `start` if it may matter and fits; else pass it on."""
        self._copy_to(start)
        rest = self._data[start:]
        before = _summarize(self._cut) if start == self._cut_at else partial_character(self.out)
        begun = len(self.out) < len(self._sent)
        if not begun and len(before) + len(rest) <= MAX_HELD and queries.may_matter(sequence):
            return before, rest + self._partial
        # A last ESC or partial character stays back: it may end the sequence, or be dropped from it.
        end = len(rest) - (len(rest) > 1 and rest.endswith(b"\x1b"))
        self.out += rest[:end]
        return _summarize(sequence), rest[end:] + self._partial


def partial_character(data: bytes | bytearray) -> bytes:
    """The start of a character that `data` ends with, if any."""
    match = _PARTIAL_CHARACTER.search(data[-3:]) if data and data[-1] > 0x7F else None
    return bytes(match[0]) if match else b""


def _summarize(sequence: str) -> bytes:
    """A short start of a sequence that becomes a query in the cases where the long one would."""
    if sequence.startswith(("\x1b[", "\x1bP")):
        sequence = re.sub(r"(?<![0-9])0+(?=[0-9])", "", sequence)
        sequence = re.sub(r"([0-9]{11})[0-9]+|([ -/]{4})[ -/]+", r"\1\2", sequence)
        sequence = re.sub(rf"([:;][0-;]{{{MAX_PARAMETERS}}})[0-;]+", r"\1", sequence)[:96]
    elif len(sequence := re.sub(r"^\x1b\]0+(?=[0-9])", "\x1b]", sequence)) > 64:
        asked = ";?;" if queries.is_query(sequence) else ""
        sequence = sequence[:40] + asked + sequence[-16:]
    return sequence.encode()
