"""The kitty keyboard protocol: https://sw.kovidgoyal.net/kitty/keyboard-protocol/

A program turns on any of five flags. A key then arrives as `CSI CODE:SHIFTED;MODIFIERS:EVENT;TEXT u`, with
the parts that the flags ask for. Arrows and function keys keep their usual last character in place of `u`.
"""

import re

SHIFT, ALT, CONTROL = 1, 2, 4
DISAMBIGUATE, EVENT_TYPES, ALTERNATE_KEYS, ALL_KEYS, ASSOCIATED_TEXT = 1, 2, 4, 8, 16
# The other two only add to the escape codes that these bring about.
ENABLING = DISAMBIGUATE | EVENT_TYPES | ALL_KEYS

_LOCKS = 64 | 128  # Caps Lock and Num Lock count as modifiers
_RELEASE = 3
_SHIFTED = dict(zip("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?', strict=True))  # a US keyboard
_UNSHIFTED = {shifted: key for key, shifted in _SHIFTED.items()}
_EVENT = re.compile(rb"\x1b\[(\d{1,7})[\d:]*(?:;(\d{0,3})(?::(\d))?(?:;[\d:]*)?)?([u~A-DFHPQS])")


def function_key(number: int, final: str, modifiers: int, flags: int) -> str:
    """A key that is no character, pressed and released."""
    code = "" if number == 1 and not modifiers else number
    press = f"\x1b[{code}{_modifier_field(modifiers)}{final}"
    return press + _release(number, final, modifiers, flags)


def character_key(character: str, modifiers: int, flags: int) -> str | None:
    """A key that is a character, pressed and released. None if these flags leave it as it always was."""
    if not flags & ALL_KEYS:
        # Enter, Tab and Backspace stay, so that a person can type `reset` after a program has crashed.
        is_text = character.isprintable() and not modifiers & ~SHIFT
        if is_text or (character in "\r\t\x7f" and not modifiers):
            return None

    key, modifiers = _key_of(character, modifiers)
    shifted = _SHIFTED.get(key) or key.upper()
    typed = shifted if modifiers & SHIFT and len(shifted) == 1 else key
    code = f"{ord(key)}:{ord(typed)}" if flags & ALTERNATE_KEYS and typed != key else ord(key)
    fields = _modifier_field(modifiers)
    if flags & ASSOCIATED_TEXT and typed.isprintable() and not modifiers & ~SHIFT:
        fields = f"{fields or ';'};{ord(typed)}"
    return f"\x1b[{code}{fields}u" + _release(code, "u", modifiers, flags)


def _key_of(character: str, modifiers: int) -> tuple[str, int]:
    """The protocol names the key and not what it types: `A` is Shift and `a`. But `C-A` means `C-a`."""
    if character in _UNSHIFTED:
        return _UNSHIFTED[character], modifiers | SHIFT
    if (lower := character.lower()) != character and len(lower) == 1:
        return lower, modifiers if modifiers & CONTROL else modifiers | SHIFT
    return character, modifiers


def _modifier_field(modifiers: int) -> str:
    return f";{modifiers + 1}" if modifiers else ""


def _release(code: int | str, final: str, modifiers: int, flags: int) -> str:
    return f"\x1b[{code};{modifiers + 1}:{_RELEASE}{final}" if flags & EVENT_TYPES else ""


def as_plain_keys(data: bytes) -> bytes:
    """Input as it would be without the protocol, for code that looks for Enter or Ctrl-C in it.

    Releases vanish, and keys that have no one-character form stay as they are.
    """
    return _EVENT.sub(_plain_key, data)


def _plain_key(event: re.Match[bytes]) -> bytes:
    code, modifiers = int(event[1]), (int(event[2] or 1) - 1) & ~_LOCKS
    if int(event[3] or 0) == _RELEASE:
        return b""
    if event[4] != b"u" or code > 0x7F:
        return event[0]
    key = chr(code)
    if modifiers == CONTROL and key.islower():
        return bytes([code & 0x1F])
    if modifiers == SHIFT and key.isprintable():
        return (_SHIFTED.get(key) or key.upper()).encode()
    return event[0] if modifiers else key.encode()
