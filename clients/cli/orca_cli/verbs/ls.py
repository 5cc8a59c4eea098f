"""`orca ls`."""

from __future__ import annotations

import os
import sys

from orca_cli import output, overview
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError, suggestion
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILTERS = ("attention", *overview.STATES)
_DEFAULT_WIDTH = 80
_ENVIRONMENT_MS = 2000


def _states(text: str) -> list[str]:
    states = text.lower().replace(",", " ").split() or [text]
    for state in states:
        if state not in _FILTERS:
            hint = suggestion(state, _FILTERS) or f" It takes {', '.join(_FILTERS)}."
            raise UsageError(f"--state has no {state[:80]!r}.{hint}")
    return states


@verb(
    "Show which terminals need you, and what the others are doing.",
    Flag("state", "STATE", f"Only these, apart by commas: {', '.join(_FILTERS)}.", _states, repeat=True),
    Flag("project", "NAME", "Only this project's."),
    Flag("all", None, "This machine's terminals and those of every saved environment."),
    Flag(
        "timeout-ms", "N", f"With --all: how long an environment may take. Default: {_ENVIRONMENT_MS}.", int
    ),
    examples=["orca ls", "orca ls --state attention --all", "orca ls --state blocked,error --json"],
)
def ls(context: Context) -> None:
    params = {"project": context.params["project"]} if "project" in context.params else {}
    if "all" in context.params:
        _list_everywhere(context, params)
        return
    terminals = _chosen(context, context.call("terminal.list", params)["terminals"])
    if context.as_json:
        context.show({"terminals": terminals})
    else:
        _print(context, terminals, context.daemon_is_local)


def _list_everywhere(context: Context, params: dict[str, Any]) -> None:
    from orca_cli.every_host import ask_all

    if context.environment:
        raise UsageError("Give either --all or --environment.")
    seconds = min(max(context.params.get("timeoutMs", _ENVIRONMENT_MS), 0), 2**31) / 1000
    everything: list[overview.Terminal] = []
    failures: dict[str, OrcaError] = {}
    answered = False
    for batch in ask_all(context, "terminal.list", params, seconds):
        terminals = []
        for name, answer in sorted(batch.items()):
            if isinstance(answer, OrcaError):
                failures[name] = answer
            else:
                answered = True
                terminals += [terminal | {"environment": name or None} for terminal in answer["terminals"]]
        if (terminals := _chosen(context, terminals)) and not context.as_json:
            _print(context, terminals, is_local=True)
        everything += terminals
    if not answered:
        raise failures[""]
    # Hosts have different projects, so it is no failure that one of them lacks this one.
    failures = {name: error for name, error in failures.items() if error.code != "project_not_found"}
    if context.as_json:
        unreachable = [
            {"environment": name or None, "code": error.code, "message": error.message}
            for name, error in failures.items()
        ]
        context.show({"terminals": overview.ordered(everything), "unreachable": unreachable})
    elif not everything:
        _print(context, [], is_local=True)
    for name, error in failures.items():
        context.note(f"{name or 'This machine'} is not listed. {error}")


def _chosen(context: Context, terminals: list[overview.Terminal]) -> list[overview.Terminal]:
    wanted = {state for states in context.params.get("state", ()) for state in states}
    return overview.ordered(
        terminal
        for terminal in terminals
        if not wanted
        or overview.state(terminal) in wanted
        or ("attention" in wanted and overview.needs_attention(terminal))
    )


def _print(context: Context, terminals: list[overview.Terminal], is_local: bool) -> None:
    if not terminals:
        filtered = context.params.keys() & {"state", "project"}
        context.note(
            "No terminal matches." if filtered else "No terminals. `orca terminal create` starts one."
        )
        return
    home = os.path.expanduser("~").rstrip(os.sep) if is_local else None
    lines = overview.Table(terminals, _width(), colour=overview.wants_colour(), home=home).lines()
    data = "".join(f"{line}\n" for line in lines).encode(errors="replace")
    if sys.platform == "win32":
        from orca_cli.console import escapes_enabled

        with escapes_enabled():
            output.write(data)
    else:
        output.write(data)


def _width() -> int:
    """As `shutil.get_terminal_size`, which is slow to import."""
    if (columns := os.environ.get("COLUMNS", "")).isdecimal() and int(columns):
        return int(columns)
    return (os.isatty(1) and os.get_terminal_size(1).columns) or _DEFAULT_WIDTH
