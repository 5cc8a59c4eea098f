"""`orca terminal dialog`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import TERMINAL, verb


@verb(
    "Print the dialog that a program is blocked on, and its id for `send --if-dialog`.",
    TERMINAL,
    examples=["orca terminal dialog fix"],
)
def terminal_dialog(context: Context) -> None:
    result = context.call("terminal.dialog")
    dialog = result["dialog"]
    context.show(result, lambda: map(output.one_line, dialog["lines"] if dialog else ()))
    context.note(f"Answer it with --if-dialog {dialog['id']}" if dialog else "No dialog is open.")
