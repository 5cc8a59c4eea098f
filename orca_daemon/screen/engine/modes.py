"""The modes that a program can set, numbered as pyte numbers them."""

from pyte.modes import DECAWM, DECOM, DECTCEM, IRM, LNM

_PRIVATE_SHIFT = 5


def private(number: int) -> int:
    return number << _PRIVATE_SHIFT


def sequence(mode: int, enabled: bool) -> str:
    name = mode if mode in ANSI else f"?{mode >> _PRIVATE_SHIFT}"
    return f"\x1b[{name}{'h' if enabled else 'l'}"


APPLICATION_CURSOR = private(1)
ANSI_CHARSETS = private(2)
CURSOR_BLINK = private(12)
REVERSE_WRAP = private(45)
APPLICATION_KEYPAD = private(66)
FOCUS = private(1004)
SAVE_CURSOR = private(1048)
BRACKETED_PASTE = private(2004)
SYNCHRONIZED_OUTPUT = private(2026)
ALTERNATE_SCREENS = frozenset(map(private, (47, 1047, 1049)))

# At most one of each group is set, and resetting any resets the group.
MOUSE_TRACKING = frozenset(map(private, (9, 1000, 1002, 1003)))
MOUSE_ENCODING = frozenset(map(private, (1006, 1016)))

ANSI = frozenset({IRM, LNM})
DEFAULT = frozenset({DECAWM, DECTCEM})
INPUT = MOUSE_TRACKING | MOUSE_ENCODING | {APPLICATION_CURSOR, APPLICATION_KEYPAD, FOCUS, BRACKETED_PASTE}
KNOWN = ANSI | DEFAULT | INPUT | {DECOM, CURSOR_BLINK, REVERSE_WRAP, SYNCHRONIZED_OUTPUT}
KEPT_BY_SOFT_RESET = MOUSE_TRACKING | MOUSE_ENCODING | {LNM, CURSOR_BLINK}
