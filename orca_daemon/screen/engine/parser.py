"""From bytes to commands.

There is no state machine. An unfinished character or sequence is held back until the rest arrives, so one
regular expression can cut everything before it into text and whole tokens.
"""

import codecs
import re
from collections.abc import Callable

from pyte.modes import IRM

from orca_daemon.screen.engine.charsets import ASCII
from orca_daemon.screen.engine.commands import COMMANDS
from orca_daemon.screen.engine.emulator import Emulator
from orca_daemon.screen.syntax import CAN, CONTROLS, normalize, split_controls

MAX_PENDING = 64 * 1024
MAX_DEFERRED_CONTROLS = 256
# See `Printing.afford`.
SAVED_ALLOWANCE = 2000
ALLOWANCE_PER_BYTE = 1

_STRING_BODY = r"[^\x18\x1a\x1b]*+"
_OSC_BODY = r"[^\x07\x18\x1a\x1b]*+"
_CSI_BODY = rf"[ -?{CONTROLS}]*+"
_INTERMEDIATES = rf"[ -/{CONTROLS}]*+"
_LAST = r"[^\x1b]?"  # a final byte, or whatever else ends the sequence and is lost with it

# It starts with one character class because that lets the engine skip over text in a tight loop.
_TOKEN = re.compile(
    rf"""([\x00-\x1f](?:
        (?<=\x1b)(?:
            \[{_CSI_BODY}{_LAST}
          | [{CONTROLS}]*+(?:
                \[{_CSI_BODY}{_LAST} | \]{_OSC_BODY}{_LAST} | [PX^_]{_STRING_BODY} | {_INTERMEDIATES}{_LAST}
            )
        )
      | (?<=\r)\n
      |
    ))""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(
    rf"\x1b[{CONTROLS}]*+(?:\[{_CSI_BODY}|\]{_OSC_BODY}|[PX^_]{_STRING_BODY}|{_INTERMEDIATES})"
)
# How most reads end that are cut short: in a CSI, or in a character of three bytes.
_SHORT_START = re.compile(rb"\x1b(?:\[[0-?]{0,64})?|[\xe1-\xec][\x80-\xbf]?")
_C1_INTRODUCER = re.compile(rb".*(\xc2[\x90\x98\x9b\x9d-\x9f])", re.DOTALL)

# What stands for an overlong sequence, by the character after ESC: the same kind, with no meaning.
_MEANINGLESS = {"[": "\x1b[0?", "]": "\x1b]-", "P": "\x1bP0?", "X": "\x1bX", "^": "\x1b^", "_": "\x1b_-"}

# Runs the whole characters and sequences that its bytes start with, and returns their length.
FastPath = Callable[[bytes], int]
# The second argument runs the pieces that the fast path does not know.
MakeFastPath = Callable[[Emulator, Callable[[Emulator, bytes], None]], FastPath]


class Parser:
    def __init__(self, emulator: Emulator) -> None:
        self.emulator = emulator
        self._fast_path: FastPath | None = None
        self.pending = b""
        emulator.allowance = SAVED_ALLOWANCE
        self.opened = ""  # the start of an unfinished sequence that could not stay in `pending`

    def speed_up(self, make: MakeFastPath) -> None:
        self._fast_path = make(self.emulator, _run_bytes)

    def copy(self) -> "Parser":
        twin = Parser(self.emulator.copy())
        twin.pending, twin.opened = self.pending, self.opened
        return twin

    def feed(self, data: bytes) -> None:
        emulator = self.emulator
        emulator.allowance = min(emulator.allowance, SAVED_ALLOWANCE) + len(data) * ALLOWANCE_PER_BYTE
        opened = self.opened.encode()
        data = opened + self.pending + data
        if self._fast_path:
            done = self._fast_path(data)
            data, opened = data[done:], opened[done:]
            if not data or (not opened and _SHORT_START.fullmatch(data)):
                self.pending, self.opened = data, ""
                return
        text, end = codecs.utf_8_decode(data, "ignore", False)
        text = normalize(text)
        self.opened = ""
        start = text.rfind("\x1b")
        if start < 0 or not _UNFINISHED.fullmatch(text, start):
            self.pending = data[end:]
            run(emulator, text)
            return
        run(emulator, text[:start])
        position = data.rfind(b"\x1b")
        if data.find(b"\xc2", position + 1) >= 0 and (c1 := _C1_INTRODUCER.match(data, position + 1)):
            position = c1.start(1)
        controls, sequence = split_controls(text[start:])
        too_long = len(data) - position > MAX_PENDING
        if not (too_long or position < len(opened) or len(controls) > MAX_DEFERRED_CONTROLS):
            self.pending = data[position:]
            return
        run(emulator, "".join(controls))
        self.opened = _MEANINGLESS.get(sequence[1:2], sequence[:4]) if too_long else sequence
        self.pending = data[end:]

    def finish(self) -> None:
        if self.pending or self.opened:
            self.feed(CAN.encode())


def _run_bytes(emulator: Emulator, data: bytes) -> None:
    run(emulator, normalize(data.decode(errors="ignore")))


def run(emulator: Emulator, text: str) -> None:
    """Run normalized text. The Python engine spends its time here, so common cases are spelled out."""
    commands = COMMANDS
    columns = emulator.columns
    pieces = _TOKEN.split(text)
    tail = pieces.pop()
    remaining = iter(pieces)
    for text, token in zip(remaining, remaining, strict=True):
        if text:
            cursor = emulator.cursor
            x = cursor.x
            end = x + len(text)
            if end <= columns and text.isascii() and emulator.glyphs == ASCII and IRM not in emulator.mode:
                emulator.page.rows[cursor.y].write(x, text, emulator.pen)
                cursor.x = end
                emulator.joinable = True
            else:
                emulator.draw(text)
        handler, arguments = commands[token]
        if handler is None:
            keep, add = arguments
            emulator.pen = emulator.pen & keep | add
        elif arguments:
            handler(emulator, *arguments)
        else:
            handler(emulator)
        emulator.joinable = False
    if tail:
        emulator.draw(tail)
