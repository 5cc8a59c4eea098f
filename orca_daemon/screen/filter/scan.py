"""The output filter's thorough pass over one read.

It reads sequences as xterm.js does, so a query is found however it is spelled: with C1 controls, leading
zeros, or control characters and invalid UTF-8 in its middle.
"""

import codecs
import functools
import re
from typing import NamedTuple

from orca_daemon.screen.filter import queries
from orca_daemon.screen.syntax import CAN, CONTROLS, MAX_PARAMETERS, normalize, parse_osc, split_controls

MAX_HELD = 2000
_MAX_CACHED_LENGTH = 64
C1_LEAD = b"\xc2"  # the first byte of every C1 control

# The lookahead passes quickly over sequences that are certainly complete and harmless.
_NOTEWORTHY = r"\x1b(?!\[[0-;]*+[@-bd-mr]|\[\?[0-;]*+[hl]|\([0B]|[78=>M]|\][0278];[ -~]*+(?:\x07|\x1b\\))"
_NEXT = re.compile(_NOTEWORTHY)
_NEXT_WITH_C1 = re.compile(rf"{_NOTEWORTHY}|[\x90\x98\x9b\x9d-\x9f]")
_OPENERS = "\x1b\x90\x98\x9b\x9d\x9e\x9f"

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


class _Meaning(NamedTuple):
    sequence: str  # in its usual spelling
    residue: bytes | None = None  # only for a query: what else it did, which must stay in the stream
    mark: tuple[str, int | None] | None = None


def _interpret(spelling: str) -> _Meaning:
    controls, sequence = split_controls(normalize(spelling))
    if queries.is_query(sequence):
        return _Meaning(sequence, residue=("".join(controls) + queries.settings_in(sequence)).encode())
    if (osc := parse_osc(sequence)) and osc[0] == 133 and (mark := _MARK.match(osc[1])):
        return _Meaning(sequence, mark=(mark[1], int(mark[2]) if mark[2] and mark[1] == "D" else None))
    return _Meaning(sequence)


_interpret_cached = functools.lru_cache(maxsize=512)(_interpret)


class Scan:
    """The first `skip` bytes of `data` stand for output that was sent before. They start `out` too."""

    def __init__(self, data: bytes, skip: int, has_c1: bool) -> None:
        self.out = bytearray()
        self.queries: list[tuple[int, bytes]] = []
        self.marks: list[Mark] = []
        self._sent = data[:skip]
        self._text, consumed = codecs.utf_8_decode(data, "surrogateescape", False)
        self._partial = data[consumed:]
        self._next = _NEXT_WITH_C1 if has_c1 else _NEXT
        self._copied = 0
        self._cut_at, self._cut = -1, ""  # the last sequence that another cut short

    def run(self) -> tuple[bytes, bytes]:
        """Return what stands for the unfinished end of `out`, and what is held back."""
        text = self._text
        end = 0
        while (opener := self._next.search(text, end)) and (match := _SEQUENCE.match(text, opener.start())):
            start, end = match.span()
            meaning = (_interpret_cached if end - start <= _MAX_CACHED_LENGTH else _interpret)(match[0])
            sequence = meaning.sequence
            finished = match.lastindex is not None
            if not finished and self._may_go_on(sequence, end):
                return self._carry(start, sequence)
            # Whatever ends a string also makes it take effect.
            if finished or sequence.startswith(_STRING_KINDS):
                if meaning.residue is not None:
                    self._remove(start, end, sequence, meaning.residue)
                    continue
                if meaning.mark:
                    self._note_mark(start, end, *meaning.mark)
            if not finished and text[end] in _OPENERS:
                self._cut_at, self._cut = end, sequence
        self._copy_to(len(text))
        if self._partial == C1_LEAD:
            return partial_character(self.out), C1_LEAD
        self.out += self._partial
        return partial_character(self.out), b""

    def _may_go_on(self, sequence: str, end: int) -> bool:
        if self._text[end : end + 2] == "\x1b":  # the backslash that may follow would be part of a string
            return sequence.startswith(_STRING_KINDS) and queries.may_matter(sequence)
        return end == len(self._text)

    def _copy_to(self, position: int) -> None:
        self.out += self._text[self._copied : position].encode(errors="surrogateescape")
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
        rest = self._text[start:].encode(errors="surrogateescape")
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
