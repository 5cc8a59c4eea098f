"""The text of a typed command, from its C mark and from the screen. No I/O.

A hook puts the text in the mark, as `cmdline_url`, and leaves it out for a line that starts with a space.
bash has only its history to go by. If that did not grow, the hook sends the newest entry as `last_url`, and
the screen must tell a repeat of it from a hidden line.
"""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from orca_daemon.screen import Screen, cells_before

_TEXT = re.compile(rb";(cmdline|last)_url=([^;\x07\x1b]*)(;cut=1)?")
_CONTINUATION = "> "  # bash's prompt for a further line


class Text(NamedTuple):
    text: str | None  # None if it cannot be told
    shortened: bool = False


def is_in(mark: bytes) -> bool:
    return b";cmdline_url=" in mark


def of_mark(mark: bytes, shown: Callable[[], str | None], *, always_sent: bool) -> Text | None:
    """None for a hidden line. `always_sent` says that this hook leaves the text out for no other reason."""
    found = _TEXT.search(mark)
    sent = unquote_to_bytes(found[2]).decode(errors="ignore") if found else ""
    cut = bool(found and found[3])
    if found and found[1] == b"cmdline":
        if cut and (whole := shown()) and whole.startswith(sent):
            rest, further, _ = whole.removeprefix(sent).partition("\n")
            return Text(sent + rest, bool(further))  # a further line may be no part of the command
        return Text(sent.rstrip("\r\n"), cut) if is_public(sent) else None
    if always_sent:
        return None
    if (line := shown()) is None:
        return Text(None)
    return Text(line) if is_public(line) else None


def is_public(text: str) -> bool:
    return bool(text.strip()) and not text.startswith(" ")


def on_screen(screen: Screen, prompt: tuple[int, str] | None, line: int | None) -> str | None:
    """What follows the prompt, once it has been entered.

    `prompt` is the column at which that ended and its row's text, and `line` the number of that row's line.
    """
    below = screen.cursor_line
    lines = [text for number, text in screen.visible_lines() if (line or 0) <= number <= below and text]
    if not prompt or not lines:
        return None
    first, *others = lines if line is not None else lines[-1:]
    # Not `startswith`: a long prompt takes several rows, and only the last is known.
    prefix = cells_before(*prompt)
    at = first.find(prefix)
    if at < 0 or (line is not None and screen.visible_lines()[0][0] > line):
        return None
    return "\n".join([first[at + len(prefix) :], *(text.removeprefix(_CONTINUATION) for text in others)])
