"""`orca terminal run`."""

import sys

from orca_cli import stdin
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, TIMEOUT, Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES

_TIMEOUT_STATUS = 124
_OUR_ERROR_STATUS = 125


@verb(
    "Run a command in a terminal's live shell, print its output and exit with its status.",
    TERMINAL,
    Flag("command", "TEXT", "Text in the shell's language; it may have several lines.", bare=True),
    Flag("stdin", None, "Take --command from standard input."),
    TIMEOUT,
    Flag("client-mutation-id", "ID", "Repeating it runs nothing again, and follows the first run."),
    examples=["orca terminal run demo 'make test'", "orca terminal run demo --stdin < steps.sh"],
    error_status=_OUR_ERROR_STATUS,
)
def terminal_run(context: Context) -> int:
    params = context.params
    if ("command" in params) == ("stdin" in params):
        raise UsageError("Give either --command or --stdin.")
    if params.pop("stdin", False):
        text = stdin.decode(stdin.read(MAX_MESSAGE_BYTES), MAX_MESSAGE_BYTES, "the message limit")
        params["command"] = text.replace("\r\n", "\n")
    result = context.call("terminal.run")
    printed = result["output"]
    context.show(result, lambda: [printed.removesuffix("\n")] if printed else [])
    if result["truncated"]:
        context.note("The start of the output was dropped.")
    if result.get("reason") == "timeout":
        context.note("Timed out. The command is still running; `orca terminal send --interrupt` stops it.")
        return _TIMEOUT_STATUS
    if not result["completed"]:
        context.note("The terminal exited.")
    elif result["exitCode"] is None:
        context.note("The shell did not report the command's status.")
    return _OUR_ERROR_STATUS if result["exitCode"] is None else _own_status(result["exitCode"])


def _own_status(code: int) -> int:
    """Fit an exit code, which on Windows has 32 bits, to this system. A failure must not be cut to 0."""
    if sys.platform == "win32":
        return (code + 2**31) % 2**32 - 2**31
    return code and (code % 256 or 1)
