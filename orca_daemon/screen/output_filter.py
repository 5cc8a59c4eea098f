"""The cheap scan that every byte of output passes before any client sees it.

It takes queries out, so that only the daemon can answer them, and finds prompt marks. It reads sequences as
xterm.js does, so a query is found however it is spelled: with C1 controls, leading zeros, or control
characters and invalid UTF-8 in its middle.
"""

import codecs
import re
from collections.abc import Sequence
from typing import NamedTuple

from orca_daemon.screen import queries
from orca_daemon.screen.syntax import CAN, CONTROLS, MAX_PARAMETERS, normalize, parse_osc

MAX_HELD = 2000
_MAX_SUMMARY = 600

# Plain output is text, TAB, CR, LF, SGR, EL 0, and the `ESC ( B` in terminfo's sgr0.
_OTHER_ESCAPE = re.compile(rb"\x1b(?!\[[0-;]*+m|\[K|\(B)")
_PLAIN_BYTES = bytes(byte for byte in range(256) if byte >= 0x20 or byte in b"\t\n\r\x1b")
_C1 = re.compile(rb"\xc2[\x80-\x9f]")

# The first alternative only passes quickly over sequences that are certainly complete and harmless.
_NOTEWORTHY = r"\x1b(?!\[[0-;]*+[@-bd-mr]|\[\?[0-;]*+[hl]|\([0B])"
_NEXT = re.compile(_NOTEWORTHY)
_NEXT_WITH_C1 = re.compile(rf"{_NOTEWORTHY}|[\x90\x98\x9b\x9d-\x9f]")

_NOISE = rf"{CONTROLS}\x7f\ufeff\udc80-\udcff"
_ENDS = r"\x18\x1a\x1b\x80-\x9f"
_SEQUENCE = re.compile(
    rf"""(?:\x1b[{_NOISE}]*+\[|\x9b) [ -?{_NOISE}]*+ (?P<csi>[@-~])?
       | (?:\x1b[{_NOISE}]*+\]|\x9d) [^\x07{_ENDS}]*+ (?P<osc>[\x07\x18\x1a\x9c]|\x1b\\)?
       | (?:\x1b[{_NOISE}]*+[PX^_]|[\x90\x98\x9e\x9f]) [^{_ENDS}]*+ (?P<string>[\x18\x1a\x9c]|\x1b\\)?
       | \x1b [ -/{_NOISE}]*+ (?P<escape>[0-~])?""",
    re.VERBOSE,
)
_CONTROL = re.compile(f"[{CONTROLS}]")
_EFFECTIVE_PART = re.compile(rf"(?:\x1b[{_NOISE}]*+(?=[]PX^_])|(?=[\x90\x98\x9d-\x9f]))|.*", re.DOTALL)
_STRING_KINDS = tuple(f"\x1b{kind}" for kind in "]PX^_")
_MARK = re.compile(r"([A-D])(?:$|;(-?[0-9]{1,10}(?=;|$))?)")
_PARTIAL_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")


class Mark(NamedTuple):
    """An OSC 133 prompt mark, and where it lies in `Scanned.data`."""

    start: int
    end: int
    kind: str
    status: int | None


class Scanned(NamedTuple):
    data: bytes
    queries: Sequence[tuple[int, bytes]]
    marks: Sequence[Mark]
    plain: bool


class OutputFilter:
    """Between calls it remembers two things: `_held`, which is not yet passed on, and before that `_sent`,
    which stands for an unfinished character or sequence that is. Both are scanned again with the next bytes.
    """

    def __init__(self, state: bytes = b"") -> None:
        size = 2 + int.from_bytes(state[:2])
        self._sent, self._held = bytes(state[2:size]), bytes(state[size:])

    @property
    def state(self) -> bytes:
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
        has_c1 = 0xC2 in data and _C1.search(data) is not None
        other = _OTHER_ESCAPE.search(data)
        if has_c1 or (other and (skip or not _is_start_of_csi(data[other.start() : other.start() + 64]))):
            return self._scan(data, skip, has_c1)
        # Reads often end inside a character or an SGR, which must not spoil a plain flood.
        end = other.start() if other else len(data) - data.endswith(b"\xc2")
        self._held, data = data[end:], data[:end]
        self._sent = _partial_character(data)
        return Scanned(data[skip:], (), (), not data.translate(None, _PLAIN_BYTES))

    def _scan(self, data: bytes, skip: int, has_c1: bool) -> Scanned:
        text, consumed = codecs.utf_8_decode(data, "surrogateescape", False)
        out = bytearray()  # starts with the `skip` bytes that were sent before
        found: list[tuple[int, bytes]] = []
        marks: list[Mark] = []
        copied = position = 0
        cut_short = (-1, "")  # where the last sequence stopped unfinished, and what it was
        unfinished = None
        search = (_NEXT_WITH_C1 if has_c1 else _NEXT).search
        while (opener := search(text, position)) and (match := _SEQUENCE.match(text, opener.start())):
            start, position = match.span()
            sequence = _simplify(match[0])
            if not match.lastgroup:
                is_string = sequence.startswith(_STRING_KINDS)
                # A string ends at any ESC, but the backslash that may follow is part of it.
                last_escape = is_string and text[position:] == "\x1b" and queries.may_matter(sequence)
                if position == len(text) or last_escape:
                    unfinished = (start, sequence)
                    break
                if not is_string:
                    if text[position] in "\x1b\x90\x98\x9b\x9d\x9e\x9f":
                        cut_short = (position, sequence)
                    continue
            if queries.is_query(sequence):
                out += _encode(text[copied:start])
                copied = position
                if len(out) < skip and start == 0 and cut_short[0] != 0:
                    out += data[:skip] + CAN.encode()  # too long to hold, so it can only be cancelled
                    continue
                if start == cut_short[0] or _partial_character(out):
                    out += CAN.encode()
                out += _encode(_effective_controls(match[0]) + queries.settings_in(sequence))
                found.append((len(out) - skip, sequence.encode()))
                continue
            if not match.lastgroup:
                cut_short = (position, sequence)
            if (osc := parse_osc(sequence)) and osc[0] == 133 and (mark := _MARK.match(osc[1])):
                out += _encode(text[copied:start])
                first = max(len(out) - skip, 0)
                out += _encode(match[0])
                copied = position
                status = int(mark[2]) if mark[2] and mark[1] == "D" else None
                marks.append(Mark(first, len(out) - skip, mark[1], status))

        start = unfinished[0] if unfinished else len(text)
        out += _encode(text[copied:start])
        rest = _encode(text[start:]) + data[consumed:]
        before = _summarize(cut_short[1]) if cut_short[0] == start else _partial_character(out)
        self._carry(out, rest, before, unfinished[1] if unfinished else "", skip, len(data) - consumed)
        return Scanned(bytes(out[skip:]), found, marks, False)

    def _carry(
        self, out: bytearray, rest: bytes, before: bytes, sequence: str, skip: int, partial: int
    ) -> None:
        """Divide `rest`, an unfinished sequence or character, between `out` and what is held."""
        begun = len(out) < skip
        if sequence and not begun and len(before) + len(rest) <= MAX_HELD and queries.may_matter(sequence):
            self._sent, self._held = before, rest
        elif sequence:
            # A last ESC or partial character stays back: it may end the sequence, or be dropped from it.
            end = len(rest) - partial
            end -= end > 1 and rest[end - 1] == 0x1B
            out += rest[:end]
            self._sent, self._held = _summarize(sequence), rest[end:]
        else:
            self._held = rest if rest == b"\xc2" else b""
            out += rest[len(self._held) :]
            self._sent = _partial_character(out)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_start_of_csi(tail: bytes) -> bool:
    return tail == b"\x1b" or (len(tail) < 64 and tail.rstrip(b"0123456789:;") == b"\x1b[")


def _partial_character(data: bytes | bytearray) -> bytes:
    match = _PARTIAL_CHARACTER.search(data[-3:]) if data and data[-1] > 0x7F else None
    return bytes(match[0]) if match else b""


def _simplify(sequence: str) -> str:
    """The normalized sequence without the controls inside it."""
    sequence = normalize(sequence)
    return (
        _CONTROL.sub("", sequence[:-1]) + sequence[-1]
        if _ends_with_bell(sequence)
        else _CONTROL.sub("", sequence)
    )


def _ends_with_bell(sequence: str) -> bool:
    return sequence[-1] == "\a" and _CONTROL.sub("", sequence).startswith("\x1b]")


def _effective_controls(sequence: str) -> str:
    """The controls inside a sequence that a terminal obeys, which those in a string's body are not."""
    part = _EFFECTIVE_PART.match(sequence)
    return "".join(_CONTROL.findall(part[0])) if part else ""


def _summarize(sequence: str) -> bytes:
    """A short start of a sequence that is a query in just the cases where the long one would be."""
    if sequence.startswith(("\x1b[", "\x1bP")):
        sequence = re.sub(r"(?<![0-9])0+(?=[0-9])", "", sequence)
        sequence = re.sub(r"([0-9]{11})[0-9]+|([ -/]{4})[ -/]+", r"\1\2", sequence)
        sequence = re.sub(rf"([:;][0-;]{{{MAX_PARAMETERS}}})[0-;]+", r"\1", sequence)[:96]
    elif len(sequence := re.sub(r"^\x1b\]0+(?=[0-9])", "\x1b]", sequence)) > 64:
        asked = ";?;" if queries.is_query(sequence) else ""
        sequence = sequence[:40] + asked + sequence[-16:]
    return sequence.encode()[:_MAX_SUMMARY]
