"""The shell scripts in `hooks/`, which ship as package data, and the clean-up of a caller's own script."""

import functools
import re
from importlib import resources

# Read at once, so that a running daemon can still start terminals after its installation has been moved.
_HOOKS = {
    file.name: file.read_text(encoding="utf-8")
    for file in (resources.files("orca_daemon.launch.shells") / "hooks").iterdir()
    if file.is_file()
}


@functools.cache
def _read(name: str) -> str:
    text = re.sub(r"(?m)^#include (\S+)\n", lambda match: _read(match[1]), _HOOKS[name])
    return re.sub(r"(?m)^ *(#.*)?\n", "", text)


def as_unix_text(command: str) -> str:
    """Undo what a Windows editor adds to a caller's script.

    That is a byte order mark, and CR LF line ends. The CRs are removed only if the text ends with one: in any
    other script, a CR may be there on purpose, inside quotes.
    """
    command = command.removeprefix("\ufeff")
    return re.sub(r"\r(?=\n|\Z)", "", command) if command.endswith(("\r", "\r\n")) else command


def script(name: str, **values: str) -> str:
    """Return a script without its comments, with each `@NAME@` filled in and each `#include` followed."""
    return re.sub(r"@([A-Z]+)@", lambda match: values[match[1].lower()], _read(name))
