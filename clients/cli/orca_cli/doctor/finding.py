"""What one check has found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "note", "fault"]  # a note is worth knowing, but nothing is broken
    message: str
    remedy: str | None = None
