"""`orca terminal send`."""

from __future__ import annotations

import json

from orca_cli import stdin
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PART_BYTES = MAX_MESSAGE_BYTES - 64 * 1024  # the rest is for the other parameters
_FROM_STDIN = {"stdin": "text", "pasteStdin": "paste"}
_INPUTS = {"text", "paste", "keys", "enter", "interrupt", *_FROM_STDIN}


def _key_names(text: str) -> list[str]:
    """Split `Up,Up Enter`, and leave the keys `,` and `M-,` whole."""
    words = text.split() or [text]
    return [name for word in words for name in (word.split(",") if all(word.split(",")) else [word])]


@verb(
    "Type into a terminal. The parts go in this order: interrupt, text, paste, keys, enter.",
    TERMINAL,
    Flag("text", "TEXT", "Sent as it is.", bare=True),
    Flag("paste", "TEXT", "Sent as a paste, bracketed if the program asked for that."),
    Flag("stdin", None, "Take --text from standard input. The default when nothing else is to be sent."),
    Flag("paste-stdin", None, "Take --paste from standard input."),
    Flag("keys", "KEY...", "Named keys, such as Escape, Up, F5, C-c and M-x.", _key_names, greedy=True),
    Flag("enter", None, "Press Enter so that a TUI takes it as a submit."),
    Flag("interrupt", None, "Press Ctrl-C at once, and drop input that is still queued."),
    Flag("if-foreground-pid", "PID", "Refuse unless this process is in the foreground.", int),
    Flag("if-dialog", "ID", "Refuse unless the dialog that `terminal dialog` showed is still open."),
    Flag("force", None, "Send a paste with --enter even while a permission dialog is open."),
    Flag("client-mutation-id", "ID", "Repeating it sends nothing again."),
    examples=[
        "orca terminal send demo --text 'echo hello' --enter",
        "orca terminal send demo --keys Escape : w q Enter",
        "orca terminal send repl --paste-stdin --enter < steps.py",
    ],
)
def terminal_send(context: Context) -> None:
    params = context.params
    if not _INPUTS & params.keys():
        if not stdin.is_redirected():
            raise UsageError(
                "There is nothing to send. Give --text, --paste, --keys, --enter or --interrupt."
            )
        params["stdin"] = True
    if "keys" in params:
        params["keys"] = [name for names in params["keys"] for name in names]
    piped = [kind for switch, kind in _FROM_STDIN.items() if params.pop(switch, False)]
    if not piped:
        context.show(context.call("terminal.send"))
    elif len(piped) > 1 or {"text", "paste"} & params.keys():
        raise UsageError(
            "Give only one of --text, --paste, --stdin and --paste-stdin when you use standard input."
        )
    else:
        context.show(_send_parts(context, piped[0], _split(_read_input(context))))


def _read_input(context: Context) -> str:
    limit = _PART_BYTES // 8
    data = stdin.read(limit)
    if len(data) > limit:
        # This may take several calls. Check the limit here, or a refusal could come with part of it typed.
        limit = context.call("settings.get", {})["settings"]["limits"]["inputBytes"]
        data += stdin.read(max(limit - len(data), -1))
    return stdin.decode(data, limit, "the host's input limit (limits.inputBytes)")


def _split(text: str) -> list[str]:
    if len(json.dumps(text, ensure_ascii=False).encode()) <= _PART_BYTES:
        return [text]
    middle = len(text) // 2
    middle += text[middle - 1 : middle + 1] == "\r\n"  # split, a pasted CR LF would be two line ends
    return _split(text[:middle]) + _split(text[middle:])


def _send_parts(context: Context, kind: str, parts: list[str]) -> dict[str, Any]:
    params = context.params
    if len(parts) > 1:  # a title could come to mean another terminal between two parts
        shown = context.call("terminal.show", {"terminal": params["terminal"]})
        params["terminal"] = shown["terminal"]["handle"]
    first = {"interrupt": True} if params.pop("interrupt", False) else {}
    last: dict[str, Any] = {key: params.pop(key) for key in ("keys", "enter") if key in params}
    calls = [{**params, kind: part} for part in parts]
    if "clientMutationId" in params:
        for number, call in enumerate(calls[1:], start=2):
            call["clientMutationId"] += f"#{number}"
    for call in calls[1:]:
        call.pop("ifDialog", None)  # the first part changes the dialog
    calls[0] |= first
    calls[-1] |= last
    total: dict[str, Any] = context.call("terminal.send", calls[0])
    for call in calls[1:]:
        try:
            result = context.call("terminal.send", call)
        except OrcaError as error:
            written = total["bytesWritten"]
            message = f"{error} The first {written:,} bytes had been sent."
            raise OrcaError(error.code, message, **{**error.data, "bytesWritten": written}) from None
        total["bytesWritten"] += result["bytesWritten"]
        total["warnings"] = list(dict.fromkeys(total["warnings"] + result["warnings"]))
    return total
