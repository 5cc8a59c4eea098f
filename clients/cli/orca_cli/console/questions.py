"""Asking the caller's window how it is set, so that it can be left that way. No I/O.

A reset would give the window its defaults, but a person's rc file may have chosen other colours or another
cursor. Nothing waits for an answer, since a window ignores the questions that it does not know. The daemon
takes every query out of a program's output, so whatever answer arrives is ours.
"""

import re
import sys
from collections.abc import Iterable

CURSOR, KITTY_KEYS, XTERM_KEYS = b"\x1bP$q q\x1b\\", b"\x1b[?u", b"\x1b[?4m"
# Every window answers this one. Its answer follows all others, and so says that no more will come.
_LAST_QUESTION, _LAST_ANSWER = b"\x1b[5n", b"\x1b[0n"

_PRIVATE_MODES = (
    *(1, 5, 7, 8, 9, 12, 25, 45, 66, 67, 80, 1000, 1002, 1003, 1004, 1005, 1006, 1007, 1015, 1016),
    *(1034, 1035, 1036, 1039, 1042, 1049, 1070, 2004, 2027, 2031, 2048, 7727, 8452),
)
_MODE = re.compile(rb"\x1b\[(\??\d+);(\d)\$y")
_COLOUR = re.compile(rb"\x1b\]((?:[45];)?\d+);(rgba?:[0-9A-Fa-f/]+)(?:\a|\x1b\\)")
_CURSOR = re.compile(rb"\x1bP[01]\$r(?:\$? ?q?(\d) q|[ -~]*)\x1b\\")
_KITTY_KEYS = re.compile(rb"\x1b\[\?(\d+)u")
_XTERM_KEYS = re.compile(rb"\x1b\[>4(?:;\d+)?m")


def about_mode(name: bytes) -> bytes:
    return b"\x1b[%s$p" % name


def about_colour(address: bytes) -> bytes:
    return b"\x1b]%s;?\x1b\\" % address


AT_START = (
    about_mode(b"?1049"),
    CURSOR,
    KITTY_KEYS,
    XTERM_KEYS,
    *map(about_mode, (b"4", b"20", *(b"?%d" % number for number in _PRIVATE_MODES if number != 1049))),
)


def _read(answer: bytes) -> tuple[bytes, bytes] | None:
    """Return the question that it answers, and the sequence that sets what it reports, which may be empty."""
    if match := _MODE.fullmatch(answer):
        switch = {b"1": b"h", b"2": b"l"}.get(match[2])  # the others: unknown, or cannot be changed
        return about_mode(match[1]), b"\x1b[" + match[1] + switch if switch else b""
    if match := _COLOUR.fullmatch(answer):
        return about_colour(match[1]), b"\x1b]%s;%s\x1b\\" % (match[1], match[2])
    if match := _CURSOR.fullmatch(answer):
        return CURSOR, b"\x1b[%s q" % match[1] if match[1] else b""
    if match := _KITTY_KEYS.fullmatch(answer):
        return KITTY_KEYS, b"\x1b[>%su" % match[1]
    return (XTERM_KEYS, answer) if _XTERM_KEYS.fullmatch(answer) else None


class Questions:
    def __init__(self) -> None:
        self.found: dict[bytes, bytes] = {}  # by question, the sequence that sets what the window first said
        self.open_rounds = 0  # rounds of questions to which answers may still come
        self.ever_answered = False
        self._asked: dict[bytes, None] = {}
        self._again: dict[bytes, bytes] | None = None  # like `found`, for the last round

    def ask(self, questions: Iterable[bytes]) -> bytes:
        """Return what asks those that were never asked. Only the first answer is the window's own."""
        new = {question: None for question in questions if question not in self._asked}
        self._asked |= new
        return self._round(new) if new else b""

    def ask_again(self) -> bytes:
        """Repeat the questions that were answered, to learn what the resets have missed."""
        self._again = {}
        return self._round(self.found)

    def _round(self, questions: Iterable[bytes]) -> bytes:
        # A Windows console stands between us and the window, and may turn an answer that it does not know
        # into keys, which would be typed into the program. So nothing is asked there.
        if sys.platform == "win32":
            return b""
        self.open_rounds += 1
        return b"".join(questions) + _LAST_QUESTION

    def take(self, sequence: bytes) -> bool:
        """Whether this input is an answer, which is not for the program."""
        if sequence == _LAST_ANSWER and self.open_rounds:
            self.open_rounds -= 1
            self.ever_answered = True
            return True
        if not (answer := _read(sequence)) or answer[0] not in self._asked:
            return False
        if answer[1]:
            (self.found if self._again is None else self._again).setdefault(*answer)
        return True

    def corrections(self) -> bytes:
        """Set only what differs: a colour that is set outright no longer follows the window's theme."""
        again = self._again or {}
        return b"".join(setting for asked, setting in self.found.items() if again.get(asked) != setting)
