"""The colours that a program may set and ask for."""

import re

from pyte.graphics import FG_BG_256

# Slots 0 to 255 are the indexed colours. OSC 10, 11 and 12 address the three that follow.
FOREGROUND, BACKGROUND, CURSOR = 256, 257, 258
SPECIAL_OFFSET = FOREGROUND - 10
_DEFAULTS = [*FG_BG_256, "ffffff", "000000", "ffffff"]

_INDEX = re.compile(r"0*([0-9]{1,3})")
_SCALED = re.compile(r"rgb:([0-9a-f]{1,4})/([0-9a-f]{1,4})/([0-9a-f]{1,4})")
_HASHED = re.compile(r"#((?:[0-9a-f]{3}){1,4})")


def assignments(command: int, argument: str) -> list[tuple[int, str]]:
    """The (slot, colour or "?") pairs in an OSC 4, 10, 11 or 12."""
    fields = argument.split(";")
    if command != 4:
        return list(zip(range(command + SPECIAL_OFFSET, CURSOR + 1), fields, strict=False))
    pairs = zip(map(_index, fields[::2]), fields[1::2], strict=False)
    return [(slot, colour) for slot, colour in pairs if slot is not None]


def address(slot: int) -> str:
    """What follows OSC to name a slot."""
    return f"4;{slot}" if slot < FOREGROUND else str(slot - SPECIAL_OFFSET)


def _index(field: str) -> int | None:
    match = _INDEX.fullmatch(field)
    return int(match[1]) if match and int(match[1]) < FOREGROUND else None


def parse(colour: str) -> str | None:
    """Return `rrggbb`, or None for a name or another form that only a window knows."""
    colour = colour.lower()
    if match := _SCALED.fullmatch(colour):
        return bytes(round(int(part, 16) * 255 / (16 ** len(part) - 1)) for part in match.groups()).hex()
    if match := _HASHED.fullmatch(colour):
        size = len(match[1]) // 3
        return "".join(match[1][n * size : (n + 1) * size].ljust(2, "0")[:2] for n in range(3))
    return None


class Palette:
    def __init__(self) -> None:
        self.changed: dict[int, str] = {}  # slot -> rrggbb

    def assign(self, command: int, argument: str) -> None:
        for slot, colour in assignments(command, argument):
            if parsed := parse(colour):
                self.changed[slot] = parsed

    def restore(self, command: int, argument: str) -> None:
        """OSC 104, 110, 111 and 112."""
        if command != 104:
            self.changed.pop(command - 100 + SPECIAL_OFFSET, None)
        else:
            slots = set(map(_index, argument.split(";"))) if argument else range(FOREGROUND)
            self.changed = {slot: colour for slot, colour in self.changed.items() if slot not in slots}

    def describe(self, slot: int) -> str:
        """The unterminated OSC that both reports a slot's colour and sets it."""
        colour = self.changed.get(slot, _DEFAULTS[slot])
        return f"\x1b]{address(slot)};rgb:" + "/".join(colour[n : n + 2] * 2 for n in (0, 2, 4))
