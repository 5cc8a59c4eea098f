"""`orca terminal list` and `show`."""

from __future__ import annotations

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TITLE_CHARACTERS = 40


def _shortened(title: str | None) -> str | None:
    return title[: _TITLE_CHARACTERS - 1] + "…" if title and len(title) > _TITLE_CHARACTERS else title or None


def _row(terminal: dict[str, Any]) -> list[object]:
    running = terminal["status"] == "running"
    ending = terminal["signal"] or terminal["exitCode"]
    return [
        terminal["handle"],
        _shortened(terminal["title"]),
        terminal["status"] + ("" if ending is None else f" ({ending})"),
        terminal["activity"] if running else None,
        terminal["foregroundPid"],
        terminal["project"],
        _shortened(terminal["programTitle"]),
        terminal["cwd"],
    ]


@verb(
    "List terminals, oldest first.",
    Flag("project", "NAME", "Only this project's."),
    examples=["orca terminal list", "orca terminal list --project api --json"],
)
def terminal_list(context: Context) -> None:
    result = context.call("terminal.list")
    context.show(
        result,
        lambda: output.table(
            "HANDLE TITLE STATUS ACTIVITY FOREGROUND PROJECT PROGRAM FOLDER",
            [_row(terminal) for terminal in result["terminals"]],
            "No terminals. `orca terminal create` starts one.",
        ),
    )


@verb("Describe one terminal.", TERMINAL, examples=["orca terminal show demo"])
def terminal_show(context: Context) -> None:
    result = context.call("terminal.show")
    context.show(result, lambda: output.details(result["terminal"]))
