"""What one source says of a program's state."""

import msgspec

SETTLED = ("blocked", "done", "idle", "error")
AT_REST = ("done", "idle", "error")  # it would take a prompt


class Opinion(msgspec.Struct, frozen=True):
    source: str
    rule: str  # what was seen
    state: str
    reason: str | None = None
    message: str | None = None
    progress: int | None = None
