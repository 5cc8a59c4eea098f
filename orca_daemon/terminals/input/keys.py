"""What a keyboard sends: named keys and pastes, encoded for the modes that the program has set."""

import re
from typing import NamedTuple

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.input import kitty
from orca_daemon.terminals.input.kitty import ALT, CONTROL, SHIFT

_MODIFIERS = {
    **dict.fromkeys(("s", "shift"), SHIFT),
    **dict.fromkeys(("m", "a", "alt", "meta"), ALT),
    **dict.fromkeys(("c", "ctrl", "control"), CONTROL),
}
_PREFIX = re.compile(rf"({'|'.join(_MODIFIERS)})[-+](?=.)", re.IGNORECASE)

_CHARACTERS = {"enter": "\r", "tab": "\t", "escape": "\x1b", "backspace": "\x7f", "space": " "}
_CURSOR_KEYS = {"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}
_SS3_KEYS = {"f1": "P", "f2": "Q", "f3": "R", "f4": "S"}
_TILDE_KEYS = {"insert": 2, "delete": 3, "pageup": 5, "pagedown": 6} | {
    f"f{number}": code for number, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), start=5)
}
_ALIASES = (
    {"return": "enter", "esc": "escape", "bspace": "backspace", "del": "delete", "ins": "insert"}
    | {"pgup": "pageup", "ppage": "pageup", "pgdn": "pagedown", "npage": "pagedown"}
    | {f"arrow{name}": name for name in ("up", "down", "left", "right")}
)
_CONTROLLED = (
    {chr(code + 64): chr(code) for code in range(32)}
    | dict(zip("2345678", "\0\x1b\x1c\x1d\x1e\x1f\x7f", strict=True))
    | {" ": "\0", "?": "\x7f", "/": "\x1f", "~": "\x1e", "\x7f": "\b"}
)

PASTE_END = "\x1b[201~"
_PASTE_MARKER = re.compile(r"(?:\x1b\[|\x9b)0*20[01]~")
# A paste is text. These would act on the program or the kernel instead: ESC could end the paste, and
# Ctrl-C would kill its reader and hand the rest to the shell.
_PASTED_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\x9b]")
# A viewer sends these by itself, as its window gains focus or the mouse moves over it.
_NOT_TYPING = re.compile(
    rb"(?:\x1b\[[IO]|\x1b\[<(?:3[2-9]|[45]\d|6[0-3]);\d+;\d+[Mm]|\x1b\[M[@-_]..)+", re.DOTALL
)
_INTERRUPTS = re.compile(rb"(?:\x03|\x1b(?:\[(?:27|27;1|99;5)(?::[123])?u|\[27;5;99~)?)+")


def is_typing(data: bytes) -> bool:
    return not (data.startswith(b"\x1b") and _NOT_TYPING.fullmatch(data))


def submits(data: bytes) -> bool:
    """Whether the input ends with a plain Enter."""
    return data.endswith((b"\r", b"\n", b"\x1b[13u"))


def interrupts(data: bytes) -> bool:
    """Whether the input is Escape or Ctrl-C, which end an agent's turn."""
    return _INTERRUPTS.fullmatch(data) is not None


class Modes(NamedTuple):
    application_cursor: bool = False
    bracketed_paste: bool = False
    keyboard_flags: int = 0  # the kitty protocol's
    modify_other_keys: int = 0


class Key(NamedTuple):
    base: str  # one character, or a name from the tables
    modifiers: int


ESCAPE, ENTER, INTERRUPT = Key("\x1b", 0), Key("\r", 0), Key("c", CONTROL)


def parse_key(name: str) -> Key:
    rest, modifiers = name, 0
    while prefix := _PREFIX.match(rest):
        modifiers |= _MODIFIERS[prefix[1].lower()]
        rest = rest[prefix.end() :]
    base = rest if len(rest) == 1 else _ALIASES.get(rest.lower(), rest.lower())
    if base == "btab":
        base, modifiers = "tab", modifiers | SHIFT
    base = _CHARACTERS.get(base, base)
    if len(base) != 1 and base not in _CURSOR_KEYS | _SS3_KEYS | _TILDE_KEYS:
        raise OrcaError(
            "invalid_argument",
            f"{name[:40]!r} is not a key. Use one character, Enter, Tab, Escape, Backspace, Space, Up, Down, "
            "Left, Right, Home, End, PageUp, PageDown, Insert, Delete or F1 to F12, after any of "
            "C-, M- and S-.",
        )
    return Key(base, modifiers)


def encode_key(key: Key, modes: Modes) -> str:
    return _in_kitty_protocol(key, modes.keyboard_flags) or _as_xterm_does(key, modes)


def _in_kitty_protocol(key: Key, flags: int) -> str | None:
    base, modifiers = key
    if not flags & kitty.ENABLING:
        return None
    if len(base) == 1:
        return kitty.character_key(base, modifiers, flags)
    # F3 is 13 here, because its usual `CSI 1;2 R` is also a report of the cursor's position.
    if number := 13 if base == "f3" else _TILDE_KEYS.get(base):
        return kitty.function_key(number, "~", modifiers, flags)
    return kitty.function_key(1, _CURSOR_KEYS.get(base) or _SS3_KEYS[base], modifiers, flags)


def _as_xterm_does(key: Key, modes: Modes) -> str:
    base, modifiers = key
    if base in _TILDE_KEYS:
        return f"\x1b[{_TILDE_KEYS[base]};{modifiers + 1}~" if modifiers else f"\x1b[{_TILDE_KEYS[base]}~"
    if final := _CURSOR_KEYS.get(base) or _SS3_KEYS.get(base):
        if modifiers:
            return f"\x1b[1;{modifiers + 1}{final}"
        return f"\x1bO{final}" if base in _SS3_KEYS or modes.application_cursor else f"\x1b[{final}"
    ambiguous = modifiers & ~SHIFT or (modifiers and not base.isprintable())
    if key == ("\t", SHIFT):
        return "\x1b[Z"
    if modes.modify_other_keys == 2 and ambiguous:
        return f"\x1b[27;{modifiers + 1};{ord(base)}~"
    if modifiers & SHIFT:
        base = base.upper()
    if modifiers & CONTROL:
        base = _CONTROLLED.get(base.upper(), base)
    return f"\x1b{base}" if modifiers & ALT else base


def encode_for_console(text: bytes, modes: Modes) -> bytes:
    """A Windows console takes a line feed for Ctrl-Enter, which ends no line in cmd.exe or PowerShell.

    A program that has turned on bracketed paste reads bytes, and knows a line feed as it does elsewhere.
    """
    return text if modes.bracketed_paste else text.replace(b"\r\n", b"\r").replace(b"\n", b"\r")


def clean_paste(text: str) -> str:
    """Remove whatever in `text` would not arrive as text."""
    return _PASTED_CONTROL.sub("", _PASTE_MARKER.sub("", text))


def encode_paste(cleaned: str, modes: Modes) -> str:
    """Lines end in CR, as they do when a terminal pastes."""
    body = cleaned.replace("\r\n", "\r").replace("\n", "\r")
    return f"\x1b[200~{body}{PASTE_END}" if modes.bracketed_paste else body
