"""What the flags of `orca mcp` decide."""

from typing import NamedTuple


class Options(NamedTuple):
    max_chars: int
    max_wait_ms: int
    read_only: bool = False
    project: str | None = None
    environment: str | None = None
