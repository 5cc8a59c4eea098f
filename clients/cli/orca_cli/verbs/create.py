"""`orca terminal create`."""

from __future__ import annotations

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.calling.create import in_callers_folder, with_caller
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.shells import selected_shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LAUNCH_MS = 1500


def _variable(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


@verb(
    "Start a terminal and print its handle.",
    Flag("title", "TEXT", "A name that other verbs accept for it."),
    Flag("project", "NAME", "Gives the folder and the runtime."),
    Flag("cwd", "FOLDER", "Default: the project's, else yours on a local host, else the host's home."),
    Flag("shell", "NAME", "Windows hosts only: powershell, pwsh, cmd, wsl, bash or git-bash."),
    Flag("command", "TEXT", "Text in the shell's language, run inside the shell."),
    Flag("argv", "PROGRAM ARG...", "A program and its exact arguments, run inside the shell.", trailing=True),
    Flag("exit-with-command", None, "End the terminal with the program's own status."),
    Flag("hooks", None, "Add the hooks of the agent after `--`, which report its answers whole."),
    Flag("env", "NAME=VALUE", "Add a variable. May be repeated.", _variable, repeat=True),
    Flag("inherit-env", None, "Pass your whole environment, such as an active virtual environment."),
    Flag("log", None, "Keep its text on disk past the scrollback. Default: the `terminal.log` setting."),
    Flag("no-log", None, "Keep no log, whatever that setting says."),
    Flag("cols", "N", "Width in cells.", int),
    Flag("rows", "N", "Height in cells.", int),
    Flag("client-mutation-id", "ID", "Repeating it returns the first terminal instead of making another."),
    Flag("dry-run", None, "Print the plan and create nothing."),
    Flag("attach", None, "Attach to the new terminal."),
    examples=[
        "orca terminal create --title demo",
        "orca terminal create --command 'make test' --exit-with-command",
        "orca terminal create --title fix --hooks -- claude",
        "orca terminal create --project api --attach -- claude 'Fix the failing test'",
    ],
)
def terminal_create(context: Context) -> None:
    params = context.params
    if attaching := params.pop("attach", False):
        from orca_cli import console
        from orca_cli.attach.options import options_of
        from orca_cli.verbs import attach

        if "dryRun" in params:
            raise UsageError("--dry-run creates nothing to attach to.")
        options = options_of({}, b"")
        console.insist_on_terminal()
        params["cols"], params["rows"] = map(params.get, ("cols", "rows"), console.size())
    if params.pop("noLog", False) and params.setdefault("log", False):
        raise UsageError("Give --log or --no-log, not both.")
    if "env" in params:
        params["env"] = dict(params["env"])
    if "shell" in params:
        selected_shell(params["shell"])  # a bad name is refused without starting a daemon
    if context.daemon_is_local:
        params = in_callers_folder(params)
    result = context.call("terminal.create", with_caller(params, context.local_status()))
    if "plan" in result:
        context.show(result, lambda: output.details(result["plan"]))
        return
    if not attaching and ("command" in params or "argv" in params):
        _await_launch(context, result)
    context.show(result, lambda: [output.one_line(result["terminal"]["handle"])])
    if attaching:
        attach.run(context, result["terminal"]["handle"], options)


def _await_launch(context: Context, result: dict[str, Any]) -> None:
    """Give the shell a moment, so that a start-up file that keeps the command from starting is reported."""
    terminal = result["terminal"]
    if (terminal.get("startup") or {}).get("state") != "starting":
        return
    named = {"terminal": terminal["handle"]}
    try:
        waited = context.call("terminal.wait", named | {"for": "launched", "timeoutMs": _LAUNCH_MS})
        if waited.get("warnings"):
            result["warnings"] += waited["warnings"]
            result["terminal"] = context.call("terminal.show", named)["terminal"]
    except OrcaError:  # the terminal was created all the same, and the caller needs its handle
        return
