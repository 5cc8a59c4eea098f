"""`orca terminal commands`."""

from __future__ import annotations

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COMMAND_CHARACTERS = 200


def _duration(milliseconds: int | None) -> str | None:
    if milliseconds is None:
        return None
    if milliseconds < 60_000:
        return f"{milliseconds}ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f}s"
    minutes, seconds = divmod(milliseconds // 1000, 60)
    return f"{minutes}m{seconds:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def _row(command: dict[str, Any]) -> list[object]:
    text = command["command"] or f"({command['source']})"
    cut = command["shortened"] or len(text) > _COMMAND_CHARACTERS
    return [
        command["id"],
        output.local_time(command["startedAt"]),
        _duration(command["durationMs"]),
        "running" if command["running"] else command["exitCode"],
        command["cwd"],
        text[:_COMMAND_CHARACTERS] + "…" * cut,
    ]


@verb(
    "List what a terminal's shell has run, oldest first. `read --command ID` prints one's output.",
    TERMINAL,
    Flag("limit", "N", "At most this many, the newest.", int),
    examples=["orca terminal commands demo", "orca terminal commands demo --limit 1 --json"],
)
def terminal_commands(context: Context) -> None:
    result = context.call("terminal.commands")
    rows = [_row(command) for command in result["commands"]]
    context.show(result, lambda: output.table("ID STARTED TOOK STATUS FOLDER COMMAND", rows, "No commands."))
    if result["truncated"] and not result["limited"]:
        context.note("Older commands have been dropped.")
