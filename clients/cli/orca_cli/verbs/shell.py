"""`orca shell list` and `orca shell hook`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb

_SHELLS = ("bash", "zsh", "fish", "nu", "pwsh")
_OTHER_NAMES = {"git-bash": "bash", "nushell": "nu", "powershell": "pwsh"}


def _shell_name(text: str) -> str:
    """It may be a path, as `$SHELL` is."""
    name = text.strip().replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return _SHELLS[_SHELLS.index(_OTHER_NAMES.get(name, name))]


@verb("List the host's shells.", examples=["orca shell list"])
def shell_list(context: Context) -> None:
    result = context.call("shell.list")
    rows = [
        (shell["name"], "yes" if shell["default"] else None, shell["selectableAs"], shell["path"])
        for shell in result["shells"]
    ]
    context.show(result, lambda: output.table("NAME DEFAULT --SHELL PATH", rows, "No shell was found."))


@verb(
    "Print rc lines for a nested or remote shell.",
    Flag(
        "shell",
        "|".join(_SHELLS),
        "The shell whose rc file gets them.",
        _shell_name,
        required=True,
        bare=True,
    ),
    examples=["orca shell hook bash >> ~/.bashrc", "orca shell hook zsh | ssh build-box 'cat >> ~/.zshrc'"],
)
def shell_hook(context: Context) -> None:
    # An rc file may call this at every start of a shell, so it asks no daemon and starts none.
    from orca_daemon.launch.shells import rc

    text = rc.rc_text(rc.SHELLS[context.params["shell"]])
    context.show({"shell": context.params["shell"], "text": text}, text.splitlines)
