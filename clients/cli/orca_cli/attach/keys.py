"""Which key a sequence stands for. The attached program chooses how the window encodes keys. No I/O."""

import re
import sys
from typing import NamedTuple

_SHIFT, _ALT, _CONTROL, _LOCKS = 1, 2, 4, 64 | 128
_REPEAT, _RELEASE = b"2", b"3"
_KITTY_PRIVATE = range(57344, 63744)
_KITTY_MODIFIER_KEYS = (*range(57358, 57361), *range(57441, 57455))
_WINDOWS_MODIFIER_KEYS = (b"16", b"17", b"18", b"20", b"91", b"92", b"144")
_SHIFTED = {"6": "^", "-": "_"}  # on a US keyboard; a window sends the same byte with Shift and without

_KITTY = re.compile(rb"\x1b\[(\d{1,7})(?::(\d{0,7}))?(?::(\d{0,7}))?(?:;(\d{0,3})(?::(\d))?(?:;[\d:]*)?)?u")
_KITTY_FUNCTION = re.compile(rb"\x1b\[(\d+);(\d{1,3})(?::(\d))?([A-HPQS~])")
_XTERM = re.compile(rb"\x1b\[27;(\d{1,3});(\d{1,7})~")  # modifyOtherKeys
_WINDOWS = re.compile(rb"\x1b\[(\d*);\d*;(\d{0,5});(\d?);\d*;\d*_")  # win32-input-mode


class Key(NamedTuple):
    plain: bytes  # what a window sends with no protocol on. Empty for a release, and for Shift and the like
    name: bytes = b""  # the same for a press and its release, where the protocol reports releases
    held: bool = False  # a repeat or a release


def control_key(name: str) -> bytes:
    """Return the byte of `C-x`, `ctrl-x` or `^X`. Ctrl-[ is not offered: it starts every other key."""
    if not (match := re.fullmatch(r"(?:c-|ctrl[-+]|\^)([a-z\\\]^_])", name.strip().lower())):
        raise ValueError(name)
    return bytes([ord(match[1]) & 0x1F])


def label(control: bytes) -> str:
    return f"Ctrl-{control[0] + 0x40:c}"


def decode(sequence: bytes) -> Key:
    """Text, and a sequence that has no plainer form, stand for themselves."""
    if match := _XTERM.fullmatch(sequence):
        return Key(_plain(int(match[2]), int(match[2]), _modifiers(match[1])) or sequence)
    if match := _KITTY.fullmatch(sequence):
        code, modifiers = int(match[1]), _modifiers(match[4])
        if match[5] == _RELEASE or code in _KITTY_MODIFIER_KEYS:
            return Key(b"", match[1], match[5] in (_REPEAT, _RELEASE))
        if modifiers & _CONTROL and code > 0x7F and match[3]:  # the Latin letter under a Cyrillic one, say
            code = int(match[3])
        plain = _plain(code, int(match[2] or 0), modifiers)
        return Key(plain or sequence, match[1], match[5] == _REPEAT)
    if match := _KITTY_FUNCTION.fullmatch(sequence):
        number, modifiers = match[1] * (match[4] == b"~"), _modifiers(match[2])
        parameters = b"%s;%d" % (match[1], modifiers + 1) if modifiers else number
        plain = b"" if match[3] == _RELEASE else b"\x1b[" + parameters + match[4]
        return Key(plain, match[1] + match[4], match[3] in (_REPEAT, _RELEASE))
    if match := _WINDOWS.fullmatch(sequence):
        if match[3] != b"1" or match[1] in _WINDOWS_MODIFIER_KEYS:
            return Key(b"", match[1], match[3] != b"1")
        unit = int(match[2] or 0)
        return Key(chr(unit).encode(errors="ignore") * bool(unit) or sequence, match[1])
    return Key(sequence)


def _modifiers(field: bytes | None) -> int:
    return max(int(field or 1) - 1, 0) & ~_LOCKS


def _plain(code: int, shifted: int, modifiers: int) -> bytes:
    """Empty if the key has no plain form."""
    if code in _KITTY_PRIVATE or max(code, shifted) > sys.maxunicode:
        return b""
    character = chr(code)
    if modifiers & ~_ALT == _SHIFT and character.isprintable():
        character = chr(shifted) if shifted else character.upper()
    elif modifiers & ~(_ALT | _SHIFT) == _CONTROL:
        # The key that says ^ is a 6 on one keyboard, and something else on another.
        character = chr(shifted) if chr(shifted) in "^_" and modifiers & _SHIFT else character
        character = (
            _SHIFTED.get(character, character) if character == "6" or modifiers & _SHIFT else character
        )
        if not re.fullmatch(r"[\^_]" if modifiers & _SHIFT else r"[a-z\[\\\]^_]", character):
            return b""
        character = chr(ord(character) & 0x1F)
    elif modifiers & ~_ALT:
        return b""
    return b"\x1b" * bool(modifiers & _ALT) + character.encode(errors="ignore")
