"""What one source says of a program's state."""

import re

import msgspec

from orca_daemon.protocol.programs import MAX_MESSAGE_LENGTH

SETTLED = ("blocked", "done", "idle", "error")
AT_REST = ("done", "idle", "error")  # it would take a prompt

# Controls, and the characters that reverse the direction of the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Opinion(msgspec.Struct, frozen=True):
    source: str
    rule: str  # what was seen
    state: str
    reason: str | None = None
    message: str | None = None
    progress: int | None = None


def one_line(text: str | None) -> str | None:
    """Make a program's text fit to be shown in a list."""
    return (
        " ".join(_UNSAFE.sub(" ", (text or "")[: 8 * MAX_MESSAGE_LENGTH]).split())[:MAX_MESSAGE_LENGTH]
        or None
    )
