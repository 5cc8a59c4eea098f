r"""A command that starts with a Windows path, such as `C:\tools\run.exe --fast`.

Git Bash and WSL would take its backslashes for escapes, so the path is rewritten as they name it.
"""

import re
from collections.abc import Callable

from orca_daemon.launch.shells.quoting import quote_posix

_START = r"(?:[A-Za-z]:[\\/]|\\\\(?=\w))"
_LEADING_PATH = re.compile(rf"""'{_START}(?:'\\''|[^'])*'|"{_START}[^"]*"|{_START}[^\s'";&|<>()]*""")


def leading_program(command: str) -> str:
    """The Windows path that a command starts with, bare or with its quotes; or nothing."""
    match = _LEADING_PATH.match(command)
    return match[0] if match else ""


def convert_leading_program(command: str, convert: Callable[[str], str]) -> str:
    """Convert that path. It keeps its kind of quotes, so that a `$` in single quotes stays literal."""
    word = leading_program(command)
    quote = word[0] if word.startswith(("'", '"')) else ""
    path = word.removeprefix(quote).removesuffix(quote)
    if quote == "'":
        return quote_posix(convert(path.replace("'\\''", "'"))) + command[len(word) :]
    return quote + convert(path) + quote + command[len(word) :]
