"""`orca terminal resize`, `rename`, `signal` and `seen`. They print only with --json."""

from orca_cli.context import Context
from orca_cli.flags import TERMINAL, Flag, verb


@verb(
    "Set a terminal's size.",
    TERMINAL,
    Flag("cols", "N", "Width in cells.", int, required=True, bare=True),
    Flag("rows", "N", "Height in cells.", int, required=True, bare=True),
    examples=["orca terminal resize demo --cols 100 --rows 30"],
)
def terminal_resize(context: Context) -> None:
    context.show(context.call("terminal.resize"))


@verb(
    "Give a terminal a title.",
    TERMINAL,
    Flag("title", "TEXT", "An empty one removes the title.", required=True, bare=True),
    examples=["orca terminal rename demo build"],
)
def terminal_rename(context: Context) -> None:
    context.show(context.call("terminal.rename"))


def _signal(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


@verb(
    "Signal a terminal's foreground job.",
    TERMINAL,
    Flag("signal", "SIGNAL", "SIGINT, INT or a number.", _signal, required=True, bare=True),
    examples=["orca terminal signal demo TERM"],
)
def terminal_signal(context: Context) -> None:
    context.show(context.call("terminal.signal"))


@verb(
    "Clear a terminal's bell, notification, done and error, as typing into it would.",
    TERMINAL,
    examples=["orca terminal seen fix"],
)
def terminal_seen(context: Context) -> None:
    context.show(context.call("terminal.seen"))
