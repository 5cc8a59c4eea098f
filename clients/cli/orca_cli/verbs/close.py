"""`orca terminal close`."""

from __future__ import annotations

import os

from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_AT_ONCE = 16  # a program that ignores the hangup makes its close take seconds


@verb(
    "End terminals' processes and forget them.",
    Flag(
        "terminal", "TERMINAL", "One or more. If any name is wrong, none is closed.", bare=True, repeat=True
    ),
    Flag("ended", None, "Every terminal that has exited or was lost."),
    Flag("project", "NAME", "With --ended: only this project's."),
    examples=["orca terminal close demo", "orca terminal close api web", "orca terminal close --ended"],
)
def terminal_close(context: Context) -> None:
    params = context.params
    names, ended = params.pop("terminal", []), params.pop("ended", False)
    if bool(names) == ended:
        raise UsageError(
            "Give either terminals or --ended." if ended else "--terminal is required, or --ended."
        )
    if names and "project" in params:
        raise UsageError("--project goes with --ended.")
    if len(names) == 1:
        context.show(context.call("terminal.close", {"terminal": names[0]}))
        return
    if ended:
        handles = [
            t["handle"] for t in context.call("terminal.list")["terminals"] if t["status"] != "running"
        ]
    else:
        handles = list(dict.fromkeys(map(context.handle_of, names)))
    closed = _close_all(context, handles)
    context.show({"terminals": closed})
    if ended:
        context.note(f"Closed {len(closed)} terminal{'s' * (len(closed) != 1)}.")


def _close_all(context: Context, handles: list[str]) -> list[Any]:
    """One that fails does not keep the others open."""
    from concurrent.futures import ThreadPoolExecutor

    closed: dict[str, Any] = {}
    failures: dict[str, OrcaError] = {}

    def close(handle: str) -> None:
        try:
            closed[handle] = context.call("terminal.close", {"terminal": handle})["terminal"]
        except OrcaError as error:
            if error.code != "terminal_not_found":  # someone else was quicker
                failures[handle] = error

    own = os.environ.get("ORCA_TERMINAL")
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(close, [handle for handle in handles if handle != own]))
    if own in handles:  # last, because it ends this command too
        close(own)
    if failures:
        first = next(iter(failures.values()))
        message = f"Closed {len(closed)}, but not {', '.join(failures)}. {first}"
        raise OrcaError(first.code, message, closed=list(closed), failed=list(failures))
    return [closed[handle] for handle in handles if handle in closed]
