"""The shell scripts in `hooks/`, which ship as package data."""

import functools
import re
from importlib import resources


@functools.cache
def _read(name: str) -> str:
    text = (resources.files("orca_daemon.launch") / "hooks" / name).read_text(encoding="utf-8")
    text = re.sub(r"(?m)^#include (\S+)\n", lambda match: _read(match[1]), text)
    return re.sub(r"(?m)^ *(#.*)?\n", "", text)


def script(name: str, **values: str) -> str:
    """Return a script without its comments, with each `@NAME@` filled in and each `#include` followed."""
    return re.sub(r"@([A-Z]+)@", lambda match: values[match[1].lower()], _read(name))
