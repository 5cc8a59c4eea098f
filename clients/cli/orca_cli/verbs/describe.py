"""`orca terminal list`, `show` and `explain`."""

from __future__ import annotations

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb
from orca_cli.programs import state_of, summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TITLE_CHARACTERS = 40
_MESSAGE_CHARACTERS = 80


def _shortened(text: str | None, most: int = _TITLE_CHARACTERS) -> str | None:
    return text[: most - 1] + "…" if text and len(text) > most else text or None


def _row(terminal: dict[str, Any]) -> list[object]:
    running = terminal["status"] == "running"
    ending = terminal["signal"] or terminal["exitCode"]
    program = terminal.get("program")  # an older host has none
    message = (program and program["message"]) or terminal.get("notification") or terminal["programTitle"]
    return [
        terminal["handle"],
        _shortened(terminal["title"]),
        terminal["status"] + ("" if ending is None else f" ({ending})"),
        terminal["activity"] if running else None,
        program and _shortened(program["name"]),
        program and state_of(program),
        terminal["foregroundPid"],
        terminal["project"],
        terminal["cwd"],
        _shortened(message, _MESSAGE_CHARACTERS),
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
            "HANDLE TITLE STATUS ACTIVITY PROGRAM STATE FOREGROUND PROJECT FOLDER MESSAGE",
            [_row(terminal) for terminal in result["terminals"]],
            "No terminals. `orca terminal create` starts one.",
        ),
    )


@verb("Describe one terminal.", TERMINAL, examples=["orca terminal show demo"])
def terminal_show(context: Context) -> None:
    result = context.call("terminal.show")
    fields = dict(result["terminal"])
    if program := fields.pop("program", None):
        fields |= {"program": program["name"], "state": state_of(program)}
        fields |= {key: program.get(key) for key in ("message", "progress", "source", "since")}
    fields["startup"] = (fields.get("startup") or {}).get("message")
    context.show(result, lambda: output.details(fields))


def _explanation(result: dict[str, Any]) -> list[str]:
    rows = [
        [
            "*" if opinion == result["winner"] else "",
            opinion["source"],
            opinion["state"] and state_of(opinion),
            opinion["rule"],
            opinion["message"],
        ]
        for opinion in result["opinions"]
    ]
    return [
        output.one_line(summary(result["program"])),
        *output.details({key: result[key] for key in ("profile", "session")}),
        *(output.columns([["", "SOURCE", "STATE", "RULE", "MESSAGE"], *rows]) if rows else []),
    ]


@verb(
    "Show why a terminal's program has its state: each source's opinion, with a * at the one that won.",
    TERMINAL,
    examples=["orca terminal explain fix"],
)
def terminal_explain(context: Context) -> None:
    result = context.call("terminal.explain")
    context.show(result, lambda: _explanation(result))
