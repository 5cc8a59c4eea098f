"""How `terminal.run` gives a command to a shell's hook. The other side is in `hooks/run.*`.

Typed text would be at the mercy of the line editor: of its mode, its bindings and what its buffer holds. So
the daemon only presses a key, and sends the command once the hook has said that it is reading:

    hook:    OSC 133;?;prompt;DIALECT;ROUTE;PID;HOST     before each prompt
    daemon:  the key, or for the route `line` a line that calls the hook
    hook:    OSC 133;?;take;[draft]                      `draft` if the editor's buffer is not empty
    daemon:  {NAME,PAGER VARIABLES,COMMAND}              or {} if it has nothing for it
    hook:    puts the command in the buffer, and accepts it. Its C and D marks carry `aid=NAME`

All of it goes through the terminal, so it works for a shell of another user or on another machine. Users keep
copies of the hook in their rc files, so every later daemon must go on speaking this.
"""

import re
from urllib.parse import quote

from orca_daemon.launch import checks
from orca_daemon.launch.shells.dialects import Dialect
from orca_daemon.launch.shells.scripts import as_unix_text

NOTHING = b"{}"

# The hook sets the first two to `cat` for the length of the command, and the others if the user has set them.
_PAGERS = "PAGER GIT_PAGER MANPAGER SYSTEMD_PAGER GH_PAGER AWS_PAGER BAT_PAGER DELTA_PAGER PSQL_PAGER"
# A shell or a multiplexer would keep those values, and a person may go on to work in it.
_STARTS_A_SESSION = re.compile(
    r"(?:\A|[;&|\n])[ \t]*(?:exec +[^\s<>\d].*|\S*\b(?:bash|zsh|fish|nu|pwsh|tmux|screen|zellij)(?: +-\S+)*"
    r"|(?:tmux|screen|zellij) .*|(?:poetry|pipenv|pixi|hatch) shell)\s*\Z"
)
_SESSION_CHARACTERS = 500
_SOME_CODE = re.compile(r"^[ \t]*[^\s#]", re.MULTILINE)


def clean_command(command: str) -> str:
    checks.check_text(command, "command")
    return as_unix_text(command).rstrip("\n")


def knock(dialect: Dialect, route: str) -> bytes | None:
    """What makes the hook ask for a command. None if it has no way to take one."""
    assert dialect.run
    if route == "line" and dialect.run.ask:
        return f" {dialect.run.ask}\r".encode()
    return dialect.run.key if route == "key" else None


def message(dialect: Dialect, command: str, name: str) -> bytes:
    """It is printable ASCII, which no terminal driver, ssh or console changes."""
    assert dialect.run
    if not _SOME_CODE.search(command):  # a shell runs no hook for it, and so would mark nothing
        command = " " + dialect.run.no_op
    session = _STARTS_A_SESSION.search(command[-_SESSION_CHARACTERS:])
    # A variable that the command names is left alone, so that it reads and sets the real one.
    pagers = [] if session else [v for v in _PAGERS.split() if not re.search(rf"\b{v}\b", command)]
    text = quote(command, safe=" /=:'\"$()-").replace("~", "%7E").replace("%", dialect.run.escape)
    return f"{{{name},{' '.join(pagers)},{text}}}{dialect.run.end}".encode()


def no_message(dialect: Dialect | None) -> bytes:
    return NOTHING + (dialect.run.end.encode() if dialect and dialect.run else b"")
