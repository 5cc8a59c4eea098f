"""Finding the detach key in what the caller types. No I/O."""

import re

DEFAULT = "]"
_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_CONTROL = 4
_LOCKS = (0, 64, 128, 192)  # Caps Lock and Num Lock, which kitty's protocol reports as modifiers


def control_character(name: str) -> str:
    """Return the `x` of `C-x`, `ctrl-x` or `^X`. Ctrl-[ is not offered: it starts every other key."""
    if not (match := re.fullmatch(r"(?:c-|ctrl[-+]|\^)([a-z\\\]^_])", name.lower())):
        raise ValueError(name)
    return match[1]


def _spellings(character: str) -> bytes:
    """The attached program chooses how the caller's terminal encodes a key, so every encoding counts."""
    code, byte = ord(character), ord(character) & 0x1F
    modifiers = "|".join(str(1 + _CONTROL + lock) for lock in _LOCKS)
    return "|".join(
        [
            rf"\x{byte:02x}",
            rf"\x1b\[{code}(?::\d*)*;(?:{modifiers})(?::[12])?(?:;[\d:]*)?u",  # kitty
            rf"\x1b\[27;5;{code}~",  # xterm's modifyOtherKeys
            rf"\x1b\[\d*;\d*;{byte};1;\d*;\d*_",  # win32-input-mode
        ]
    ).encode()


class DetachScanner:
    """Nothing is held back to see what follows, since a lone Escape must reach the program at once."""

    def __init__(self, characters: str) -> None:
        marks = [re.escape(_PASTE_START), re.escape(_PASTE_END)]
        self._pattern = re.compile(b"|".join([*marks, *map(_spellings, characters)]))
        self._in_paste = False
        self._tail = b""  # a read may end inside a paste mark

    def scan(self, data: bytes) -> tuple[bytes, bool]:
        """Return what to pass on, and whether the key followed it. Inside a paste the key is only text."""
        seen = len(self._tail)
        text = self._tail + data
        self._tail = text[1 - len(_PASTE_END) :]
        for match in self._pattern.finditer(text):
            if match[0] in (_PASTE_START, _PASTE_END):
                self._in_paste = match[0] == _PASTE_START
            elif match.end() > seen and not self._in_paste:
                return text[seen : match.start()], True
        return data, False
