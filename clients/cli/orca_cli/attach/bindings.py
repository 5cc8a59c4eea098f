"""Telling our keys from the program's. No I/O.

The detach key acts alone. The switch key waits for one more: a letter of `LETTERS` is a command, the switch
key again sends it once, Escape drops it, and with any other key both are sent.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from orca_cli.attach import keys
from orca_cli.console.input_parts import Part

MOUSE_REPORT = re.compile(rb"\x1b\[(?:<[\d;]+[Mm]|M...|\d+;\d+;\d+M)", re.DOTALL)
FOCUS_REPORTS = (b"\x1b[I", b"\x1b[O")


class Command(Enum):
    DETACH = auto()
    NEXT = auto()
    PREVIOUS = auto()
    ATTENTION = auto()
    PICKER = auto()


LETTERS = {b"n": Command.NEXT, b"p": Command.PREVIOUS, b"a": Command.ATTENTION, b"l": Command.PICKER}
HELP = "n next, p previous, a attention, l list"


class Bindings:
    def __init__(self, detach: Iterable[bytes], switch: bytes | None) -> None:
        self._detach, self._switch = set(detach), switch
        ours = re.escape(b"".join([*self._detach, switch or b""]))
        # In plain text, each of our keys and the byte after the switch key become parts of their own.
        self._cuts = re.compile(b"([%s]|(?<=[%s])[ -~]|^[ -~])" % (ours, ours))
        self._waiting: Part | None = None  # the switch key, as it was spelled
        self._taken: set[bytes] = set()  # keys whose press the program did not get, and so not their release

    @property
    def waiting(self) -> bool:
        return self._waiting is not None

    def feed(self, parts: Iterable[Part]) -> list[list[Part] | Command]:
        """Return commands, and between them what is for the program, in order."""
        items: list[list[Part] | Command] = []
        for part in self._cut(parts):
            outcome = self._take(part)
            if isinstance(outcome, list) and items and isinstance(items[-1], list):
                items[-1] += outcome
            elif outcome:
                items.append(outcome)
        return items

    def _cut(self, parts: Iterable[Part]) -> Iterator[Part]:
        for part in parts:
            if part.pasted or not self._cuts.search(part.data):
                yield part
                continue
            sent = part.sent
            for piece in filter(None, self._cuts.split(part.data)):
                if sent < len(piece):
                    yield Part(piece, sent=sent)
                sent = max(sent - len(piece), 0)

    def _take(self, part: Part) -> list[Part] | Command:
        if part.pasted:
            waiting, self._waiting = self._waiting, None
            return [waiting, part] if waiting else [part]
        key = keys.decode(part.data)
        if key.held and key.name in self._taken:
            return []
        if not key.plain or part.data in FOCUS_REPORTS or MOUSE_REPORT.fullmatch(part.data):
            return [part]
        self._taken.discard(key.name)
        waiting, self._waiting = self._waiting, None
        outcome: list[Part] | Command
        if key.plain in self._detach:
            outcome = Command.DETACH
        elif not waiting and key.plain == self._switch:
            self._waiting, outcome = part, []
        elif not waiting or key.plain == self._switch:
            return [part]
        elif key.plain == b"\x1b":
            outcome = []
        elif key.plain.lower() in LETTERS:
            outcome = LETTERS[key.plain.lower()]
        else:
            return [waiting, part]
        self._taken.add(key.name)
        return outcome
