"""`orca shell list`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import verb


@verb("List the host's shells.", examples=["orca shell list"])
def shell_list(context: Context) -> None:
    result = context.call("shell.list")
    rows = [
        (shell["name"], "yes" if shell["default"] else None, shell["selectableAs"], shell["path"])
        for shell in result["shells"]
    ]
    context.show(result, lambda: output.table("NAME DEFAULT --SHELL PATH", rows, "No shell was found."))
