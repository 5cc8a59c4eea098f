"""`orca terminal read` and `snapshot`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb


def _command(text: str) -> int | str:
    return "last" if text.lower() == "last" else int(text)


@verb(
    "Print a terminal's scrollback and screen as plain text.",
    TERMINAL,
    Flag("screen", None, "Only the visible rows."),
    Flag("cursor", "N", "Only lines completed since the read whose nextCursor this is.", int),
    Flag("limit", "N", "At most this many lines: the last, or with --cursor the first.", int),
    Flag("command", "ID|last", "Only that command's output. `orca terminal commands` lists them.", _command),
    examples=[
        "orca terminal read demo --limit 20",
        "orca terminal read demo --command last",
        "orca terminal read demo --cursor 120 --json",
    ],
)
def terminal_read(context: Context) -> None:
    result = context.call("terminal.read")
    context.show(result, lambda: result["lines"])
    params, truncated = context.params, result["truncated"]
    left = params.get("limit", 2**53) - len(result["lines"])
    from_start = "cursor" in params or ("command" in params and "limit" not in params)
    # One read takes only so much from a log.
    while result["limited"] and left and from_start and not context.as_json:
        result = context.call("terminal.read", params | {"cursor": result["nextCursor"], "limit": left})
        output.print_lines(result["lines"])
        left, truncated = left - len(result["lines"]), truncated or result["truncated"]
    if "command" in params:
        if truncated:
            context.note("The start of that command's output, or all of it, is no longer kept.")
        return
    if result["limited"] and left:
        context.note("The log has older lines. To read all of it, give --cursor 0.")
    if "cursor" in params and truncated:
        context.note("Lines may be missing or repeated: they left the scrollback, or the program redraws.")


@verb(
    "Print the escape sequences that redraw a terminal's screen.",
    TERMINAL,
    Flag("scrollback", "LINES", "How much scrollback to include. Default: all.", int),
    examples=["orca terminal snapshot demo --scrollback 0 > screen.ansi"],
)
def terminal_snapshot(context: Context) -> None:
    result = context.call("terminal.snapshot")
    if context.as_json:
        context.show(result)
        return
    from orca_cli.console.window import for_output

    with for_output() as write:
        write(result["ansi"].encode())
