"""Showing a program's own text to people."""

import re

from orca_daemon.protocol.programs import MAX_MESSAGE_LENGTH

# Controls, and the characters that reverse the direction of the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str | None) -> str | None:
    """Make a program's text fit to be shown in a list."""
    return (
        " ".join(_UNSAFE.sub(" ", (text or "")[: 8 * MAX_MESSAGE_LENGTH]).split())[:MAX_MESSAGE_LENGTH]
        or None
    )
