"""The terminals besides the one that is shown: which comes next, and which have become blocked. No I/O."""

from collections.abc import Sequence
from typing import Any

from orca_cli import cells, output, overview, programs
from orca_cli.attach.bindings import Command

Terminal = dict[str, Any]
_NAME_CELLS = 40
_NOTIFICATION_CELLS = 200


def name_of(terminal: Terminal) -> str:
    return cells.cut(output.one_line(terminal["title"] or terminal["handle"]), _NAME_CELLS)


def destination(command: Command, terminals: Sequence[Terminal], shown: str | None) -> Terminal | None:
    """`terminals` are oldest first. We go round in that order, since no change of state moves it."""
    ring = [one for one in terminals if one["status"] == "running" or one["handle"] == shown]
    if command is Command.ATTENTION:
        ring = overview.ordered(filter(overview.needs_attention, ring))
    elif command is Command.PREVIOUS:
        ring.reverse()
    handles = [terminal["handle"] for terminal in ring]
    if shown in handles:
        here = handles.index(shown)
        ring = ring[here + 1 :] + ring[:here]
    return ring[0] if ring else None


def blocked(terminals: Sequence[Terminal]) -> list[Terminal]:
    return [terminal for terminal in overview.ordered(terminals) if overview.state(terminal) == "blocked"]


def remark(waiting: Sequence[Terminal]) -> str:
    """For the window's title."""
    if len(waiting) > 1:
        return f"[{name_of(waiting[0])} and {len(waiting) - 1} more are blocked]"
    return f"[{name_of(waiting[0])} is blocked]" if waiting else ""


def notification(terminal: Terminal) -> bytes:
    """A desktop notification where the window has them (OSC 9), and a bell."""
    text = f"orca: {name_of(terminal)}: {output.one_line(programs.summary(terminal['program']))}"
    return b"\x1b]9;%s\x1b\\\a" % cells.cut(text, _NOTIFICATION_CELLS).encode(errors="replace")
