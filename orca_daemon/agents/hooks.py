"""Adding a profile's hooks to one launch: its `[hooks]` table becomes arguments, variables and files."""

import json
import re
import shlex
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from orca_daemon.agents.profile import Hooks, Text

_PLACEHOLDER = re.compile(r"\{([\w./-]+)(?::(json|shell|url))?\}")

_Value = str | Sequence[str]


class Site(NamedTuple):
    """Where the hooks will run."""

    folder: PurePath  # private to the terminal
    python: str
    report: Sequence[str]  # `orca terminal report` for this terminal and this daemon


class Hooked(NamedTuple):
    argv: list[str]
    env: dict[str, str]  # to add
    files: dict[str, str]  # by path
    after_turn: list[str]


def add_hooks(hooks: Hooks, argv: Sequence[str], program: int, taken: Container[str], site: Site) -> Hooked:
    """`argv[program]` names the agent. Variables that are `taken` keep the user's value."""
    paths = {name: str(site.folder / "hooks" / name) for name in hooks.files}
    values = {"folder": str(site.folder / "hooks"), "python": site.python, "report": site.report, **paths}
    forms: dict[str | None, Callable[[_Value], str]] = {
        None: lambda value: value if isinstance(value, str) else _json(value),
        "json": _json,
        "shell": lambda value: shlex.join([value] if isinstance(value, str) else value),
        "url": lambda value: (site.folder / str(value)).as_uri(),
    }

    def fill(text: str) -> str:
        return _PLACEHOLDER.sub(lambda at: forms[at[2]](values[at[1]]) if at[1] in values else at[0], text)

    place = _place(argv, program + 1, hooks.after)
    return Hooked(
        argv=[*argv[:place], *map(fill, hooks.args), *argv[place:]],
        env={name: _text(value, fill) for name, value in hooks.env.items() if name not in taken},
        files={paths[name]: _text(value, fill) for name, value in hooks.files.items()},
        after_turn=list(map(fill, hooks.after_turn)),
    )


def _place(argv: Sequence[str], start: int, flags: Sequence[str]) -> int:
    """Just after the last of those flags and its value, or else `start`."""
    place = index = start
    while index < len(argv) and (word := argv[index]) != "--":
        index += 1
        if word in flags and index < len(argv):
            place = index = index + 1
        elif word not in flags and any(
            word.startswith(flag if len(flag) == 2 else f"{flag}=") for flag in flags
        ):
            place = index
    return place


def _json(value: object) -> str:
    """Not as ASCII, so that it is TOML and Python too: they do not read JSON's escapes for an emoji."""
    return json.dumps(value, ensure_ascii=False, default=str)


def _text(value: Text, fill: Callable[[str], str]) -> str:
    return fill(value) if isinstance(value, str) else _json(_filled(value, fill))


def _filled(value: object, fill: Callable[[str], str]) -> object:
    if isinstance(value, Mapping):
        return {key: _filled(item, fill) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, fill) for item in value]
    return fill(value) if isinstance(value, str) else value
