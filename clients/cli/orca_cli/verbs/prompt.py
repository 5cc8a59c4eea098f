"""`orca terminal prompt`."""

from __future__ import annotations

from orca_cli import output, stdin
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, TIMEOUT, Flag, verb
from orca_cli.programs import summary
from orca_cli.usage import UsageError
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STATUSES = {"blocked": 3, "error": 4, "exited": 5, "timeout": 124}


@verb(
    "Give an agent a prompt, once it is ready for one. With --wait, print its answer.\n"
    "Exits with 0 when done, 3 if it is blocked, 4 if it failed, 5 if it exited, and 124 after a timeout.",
    TERMINAL,
    Flag("text", "TEXT", "It may have several lines. Default: standard input.", bare=True),
    Flag("stdin", None, "Take --text from standard input, even if that is a terminal."),
    Flag("wait", None, "Return when the turn is over, or the agent needs you."),
    TIMEOUT,
    Flag("client-mutation-id", "ID", "Repeating it types nothing again, and follows the first turn."),
    examples=[
        "orca terminal prompt fix 'Fix the failing test' --wait",
        "orca terminal prompt fix --wait --timeout-ms 3600000 < task.md",
    ],
)
def terminal_prompt(context: Context) -> int:
    params = context.params
    params["text"] = _text(params)
    try:
        result = context.call("terminal.prompt")
    except OrcaError as error:
        reason = "exited" if error.code == "terminal_exited" else error.data.get("reason")
        if reason not in _STATUSES:
            raise
        output.print_error(error, context.as_json)
        return _STATUSES[reason]
    answer = result["answer"] if result["completed"] else None
    context.show(result, lambda: [answer.removesuffix("\n")] if answer else [])
    if answer is not None and result["truncated"]:
        advice = " Create the terminal with --hooks to get it whole." * (result["answerSource"] == "screen")
        context.note(f"The answer is truncated: part of it may be missing.{advice}")
    if not (reason := result.get("reason")):
        return 0
    context.note(_why(reason, result))
    return _STATUSES.get(reason, 1)


def _text(params: dict[str, Any]) -> str:
    asked = params.pop("stdin", False) or params.get("text") == "-"
    if params.get("text", "-") != "-":
        if asked:
            raise UsageError("Give either --text or --stdin.")
        return str(params["text"])
    if not (asked or stdin.is_redirected()):
        raise UsageError("Give the prompt as an argument or on standard input.")
    text = stdin.decode(stdin.read(MAX_MESSAGE_BYTES), MAX_MESSAGE_BYTES, "the message limit")
    return text.replace("\r\n", "\n")


def _why(reason: str, result: dict[str, Any]) -> str:
    state = summary(result["program"])
    if reason == "exited":
        code = result.get("exitCode")
        return "The program exited." if code is None else f"The program exited with status {code}."
    if reason != "timeout":
        return state
    if result["submitted"]:
        return f"Timed out. `orca terminal wait --for settled` waits longer. {state}"
    return f"Nothing was typed, because the program never became ready for a prompt. {state}"
