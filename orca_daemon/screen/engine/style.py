"""A cell's style, packed into one integer, and its translation from and to SGR.

An integer needs no table to look it up in, so there is none to outgrow, and any SGR sequence comes down to
`style & keep | add`. From the lowest bit: foreground, attributes, background, underline colour, and the
hyperlink's key. Rows hold a style as 16 bytes, lowest first.
"""

import functools
from collections.abc import Sequence

# A colour is a two-bit kind above a 24-bit value; zero is the default.
_BASIC, _INDEXED, _RGB = (kind << 24 for kind in (1, 2, 3))
_COLOUR = (1 << 26) - 1
_FOREGROUND_AT, _UNDERLINE_AT, _BACKGROUND_AT, _UNDERLINE_COLOUR_AT = 0, 35, 38, 64
LINK_AT = 90
SIZE = 16

_BOLD, _DIM, _ITALIC, _BLINK, _INVERSE, _HIDDEN, _STRUCK, _OVERLINE, PROTECTED = (
    1 << n for n in range(26, 35)
)
_UNDERLINE = 7 << _UNDERLINE_AT
BACKGROUND = _COLOUR << _BACKGROUND_AT
UNDERLINE_COLOUR = _COLOUR << _UNDERLINE_COLOUR_AT
RENDITION = (1 << LINK_AT) - 1
_ALL = (1 << 8 * SIZE) - 1
LINK = _ALL ^ RENDITION

# xterm.js draws the underline after SGR 59 differently from one after SGR 0, so the two are kept apart.
_EXPLICIT_DEFAULT = 1

_ATTRIBUTES = {1: _BOLD, 2: _DIM, 3: _ITALIC, 5: _BLINK, 7: _INVERSE, 8: _HIDDEN, 9: _STRUCK, 53: _OVERLINE}
_COLOUR_FIELDS = {38: _FOREGROUND_AT, 48: _BACKGROUND_AT, 58: _UNDERLINE_COLOUR_AT}

# SGR code -> (the bits it clears, the bits it sets)
_CHANGES = {
    0: (RENDITION, 0),
    **{code: (0, bit) for code, bit in _ATTRIBUTES.items()},
    **{20 + code: (_ATTRIBUTES[code], 0) for code in (3, 5, 7, 8, 9)},
    21: (_UNDERLINE, 2 << _UNDERLINE_AT),
    22: (_BOLD | _DIM, 0),
    24: (_UNDERLINE, 0),
    39: (_COLOUR, 0),
    49: (BACKGROUND, 0),
    55: (_OVERLINE, 0),
    59: (UNDERLINE_COLOUR, _EXPLICIT_DEFAULT << _UNDERLINE_COLOUR_AT),
    **{
        base + n % 8 + n // 8 * 60: (_COLOUR << at, (_BASIC | n) << at)
        for base, at in ((30, _FOREGROUND_AT), (40, _BACKGROUND_AT))
        for n in range(16)
    },
}
_OPERAND_COUNTS = {2: 3, 5: 1}


def parse_sgr(parameters: Sequence[list[int]]) -> tuple[int, int]:
    """Return (keep, add). Each parameter is a list: its value, then its colon-separated parts."""
    cleared = added = 0
    remaining = iter(parameters)
    for code, *parts in remaining:
        clear, add = _CHANGES.get(code, (0, 0))
        if code == 4:
            clear, add = _UNDERLINE, (parts[0] if parts and parts[0] <= 5 else 1) << _UNDERLINE_AT
        elif code in _COLOUR_FIELDS:
            if not parts:
                parts = list(next(remaining, [0]))
                if len(parts) == 1:
                    if parts[0] == 2:
                        parts.append(0)  # only the colon form names a colour space
                    for _ in range(_OPERAND_COUNTS.get(parts[0], 0)):
                        parts.append(next(remaining, [0])[0])
            if colour := _parse_colour(*parts[:5]):
                clear, add = _COLOUR << _COLOUR_FIELDS[code], colour << _COLOUR_FIELDS[code]
        cleared |= clear
        added = added & ~clear | add
    return _ALL ^ cleared, added


def _parse_colour(kind: int, index: int = 0, red: int = 0, green: int = 0, blue: int = 0) -> int:
    if kind == 2:
        return _RGB | (red & 255) << 16 | (green & 255) << 8 | blue & 255
    return _INDEXED | index & 255 if kind == 5 else 0


@functools.lru_cache(maxsize=1024)
def to_sgr(rendition: int) -> str:
    """The one sequence that turns any pen into this."""
    codes = ["0", *(str(code) for code, bit in _ATTRIBUTES.items() if rendition & bit)]
    if underline := (rendition & _UNDERLINE) >> _UNDERLINE_AT:
        codes.append("4" if underline == 1 else f"4:{underline}")
    for code, at in _COLOUR_FIELDS.items():
        if colour := rendition >> at & _COLOUR:
            codes.append(_colour_code(code, colour))
    return f"\x1b[{';'.join(codes)}m"


def _colour_code(code: int, colour: int) -> str:
    kind, value = colour & _RGB, colour & 0xFFFFFF
    if colour == _EXPLICIT_DEFAULT:
        return "59"
    if kind == _BASIC:
        return str(code - 8 + value % 8 + value // 8 * 60)
    text = f"{code}:5:{value}" if kind == _INDEXED else "{}:2::{}:{}:{}".format(code, *value.to_bytes(3))
    # Semicolons are understood more widely, but a terminal that lacks SGR 58 would misread its operands.
    return text if code == 58 else text.replace("::", ":").replace(":", ";")


def pack(style: int) -> bytes:
    return style.to_bytes(SIZE, "little")


def unpack(style: bytes | bytearray) -> int:
    return int.from_bytes(style, "little")
