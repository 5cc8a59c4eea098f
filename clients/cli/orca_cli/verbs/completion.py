"""`orca completion`."""

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb

_SHELLS = ("bash", "zsh", "fish", "powershell")


def _shell(text: str) -> str:
    name = text.lower().replace("\\", "/").rpartition("/")[2].removesuffix(".exe")  # as $SHELL gives it
    return _SHELLS[_SHELLS.index("powershell" if name == "pwsh" else name)]


@verb(
    "Print the script with which a shell completes verbs, flags and the names of terminals.\n"
    'For bash or zsh, put `eval "$(orca completion SHELL)"` in its start-up file; for fish,\n'
    "`orca completion fish | source`; for PowerShell, `orca completion powershell | Out-String | iex`.",
    Flag("shell", "|".join(_SHELLS), "The shell that will run it.", _shell, required=True, bare=True),
    examples=["orca completion fish > ~/.config/fish/completions/orca.fish"],
)
def completion(context: Context) -> None:
    from orca_cli.completion_script import script_for

    script = script_for(context.params["shell"])
    if context.as_json:
        context.show({"script": script})
    else:
        output.write(script.encode())
