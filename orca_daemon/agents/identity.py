"""Which program a job is, as a person would name it, and which profile recognises it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orca_daemon.agents.launchers import SHELLS, next_program
from orca_daemon.agents.profile import Profile

MAX_NAME_LENGTH = 64

_WINDOWS_SUFFIX = re.compile(r"\.(?:exe|com|cmd|bat)\Z", re.IGNORECASE)
_SCRIPT_SUFFIX = re.compile(r"\.(?:[cm]?js|py|ps1)\Z")
_VERSION = re.compile(r"(?<=[^/])(?:@|==)[^/]*\Z")  # as in `npx codex@latest`


class Identity(NamedTuple):
    name: str
    profile: Profile | None
    index: int  # type: ignore[assignment]  # of the outermost process that the profile recognises, else 0
    is_shell: bool  # an interactive one


def identify(job: Sequence[Sequence[str]], profiles: Sequence[Profile]) -> Identity:
    """`job` has the argv of each process, the leader first and parents before their children."""
    commands = [_words(argv) for argv in job]
    for index, argv in enumerate(commands):
        for position in _programs(argv):
            if profile := _profile_of(argv[position], profiles):
                return Identity(profile.name, profile, index, False)
    if not commands or not commands[0]:
        return Identity("", None, 0, False)
    argv = commands[0]
    *_, last = _programs(argv)
    name = _name(argv[last])
    is_shell = name.lower() in SHELLS and next_program(name.lower(), argv, last).interactive
    return Identity(name[:MAX_NAME_LENGTH], None, 0, is_shell)


def program_index(argv: Sequence[str], profile: Profile) -> int | None:
    """The position of the word that names the agent. The agent's own arguments follow it."""
    return next((position for position in _programs(argv) if _profile_of(argv[position], [profile])), None)


def _words(argv: Sequence[str]) -> Sequence[str]:
    """Some programs, such as npm, overwrite their argv with one line."""
    if argv and re.match(r"[^\s/\\]+ ", argv[0]):
        return argv[0].split()
    return argv


def _programs(argv: Sequence[str]) -> Iterator[int]:
    """The position of each program in a chain such as `sudo env A=1 node cli.js`."""
    position = 0 if argv else None
    while position is not None:
        yield position
        position = next_program(_name(argv[position]).lower(), argv, position).position


def _name(word: str) -> str:
    name = _VERSION.sub("", word.replace("\\", "/").rstrip("/")).rpartition("/")[2]
    return _WINDOWS_SUFFIX.sub("", name).removeprefix("-")  # a login shell's name starts with a hyphen


def _profile_of(word: str, profiles: Sequence[Profile]) -> Profile | None:
    path = _VERSION.sub("", word.replace("\\", "/")).lower()
    command = _SCRIPT_SUFFIX.sub("", _name(word).lower())
    for profile in profiles:
        if any(command == name.lower() for name in profile.commands) or any(
            path == package or f"node_modules/{package}/" in path for package in profile.packages
        ):
            return profile
    return None
