"""`orca terminal restart`."""

from __future__ import annotations

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.calling.capabilities import Gate
from orca_daemon.calling.create import with_caller
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@verb(
    "Run an ended terminal's launch again, below its old output, and print its handle.",
    Flag("terminal", "TERMINAL", "A handle, a unique prefix or a title.", bare=True),
    Flag("lost", None, "Restart every lost terminal, as after a reboot."),
    Flag("project", "NAME", "With --lost: only this project's."),
    Flag("resume", None, "Continue the agent's conversation. With --lost: wherever there is one."),
    Flag("force", None, "First end its processes, even if it is running."),
    Flag("client-mutation-id", "ID", "Repeating it starts nothing again."),
    examples=[
        "orca terminal restart api",
        "orca terminal restart fix --resume --force",
        "orca terminal restart --lost --resume",
    ],
)
def terminal_restart(context: Context) -> int | None:
    params = context.params
    if params.pop("lost", False):
        if "terminal" in params or "clientMutationId" in params:
            raise UsageError("--lost goes with neither a terminal nor --client-mutation-id.")
        return _restart_lost(context)
    if "terminal" not in params:
        raise UsageError("Name a terminal, or give --lost.")
    if "project" in params:
        raise UsageError("--project goes with --lost.")
    result = context.call("terminal.restart", with_caller(params, context.local_status()))
    context.show(result, lambda: [output.one_line(result["terminal"]["handle"])])
    return None


def _restart_lost(context: Context) -> int:
    """One that fails does not stop the others."""
    params = context.params
    if gate := Gate.of("terminal.restart", {}):  # an old host is refused once, and not for each terminal
        gate.check(context.call("status.get", {}))
    listed = context.call("terminal.list", {"project": params.pop("project")} if "project" in params else {})
    lost = [terminal for terminal in listed["terminals"] if terminal["status"] == "lost"]
    common = with_caller(params, context.local_status())
    restarted, failed = [], []
    for terminal in lost:
        handle = terminal["handle"]
        name = output.one_line(terminal["title"] or handle)
        resumed = "resume" in params and terminal["resumable"]
        # The id names this loss, so two of these commands at once start each program once.
        call = common | {"terminal": handle, "resume": resumed, "clientMutationId": _loss(terminal)}
        try:
            result = context.call("terminal.restart", call)
        except OrcaError as error:
            if error.data.get("reason") not in ("running", "restarting"):  # else another caller was first
                failed.append({"handle": handle, "error": {"code": error.code, "message": error.message}})
            context.note(f"{name}: {error.message}")
            continue
        restarted.append(result | {"resumed": resumed})
        if not context.as_json:
            row = [handle, "resumed" if resumed else "restarted", output.one_line(terminal["title"] or "")]
            output.print_lines(["  ".join(row).rstrip()])
        for warning in result["warnings"]:
            context.note(f"warning: {name}: {warning}")
    if not lost:
        context.note("No terminal is lost.")
    context.show({"restarted": restarted, "failed": failed})
    return 1 if failed else 0


def _loss(terminal: dict[str, Any]) -> str:
    return f"lost {terminal['exitedAt']}"
