"""A terminal's `program` in words. Its name and message are untrusted, so print them through `output`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def state_of(program: dict[str, Any]) -> str:
    """Such as `blocked (permission)`."""
    return f"{program['state']} ({program['reason']})" if program["reason"] else str(program["state"])


def summary(program: dict[str, Any] | None) -> str:
    """Such as `claude: blocked (permission): Run make?`."""
    if not program:
        return "No program is running."
    return ": ".join(filter(None, [program["name"], state_of(program), program["message"]]))
