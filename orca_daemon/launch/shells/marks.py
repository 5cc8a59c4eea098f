"""Starting a shell so that it loads our prompt marks after the user's own files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from orca_daemon.launch import paths
from orca_daemon.launch.host import Host
from orca_daemon.launch.shells import dialects
from orca_daemon.launch.shells.detection import InstalledShell
from orca_daemon.launch.shells.dialects import Dialect
from orca_daemon.launch.shells.quoting import octal, quote_posix
from orca_daemon.launch.shells.scripts import script

APPLES_BASH = ("darwin", "/bin/bash")


@dataclass(frozen=True, slots=True)
class Invocation:
    """The shell's command line, the variables to add, and the files to write first."""

    argv: list[str]
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)


def hook_text(dialect: Dialect) -> str:
    """The hook alone, to load after the user's own files. It needs no file, and is safe to load twice."""
    return script(dialect.hook or "", restore="", borrowed="false")


def startup_text(dialect: Dialect, restore: str = "") -> str:
    """The file that a new shell is made to read. It runs `restore` first."""
    borrowed = "true" if dialect.hook_variable else "false"
    return script(dialect.start or dialect.hook or "", restore=restore, borrowed=borrowed)


def without_marks(shell: InstalledShell) -> Invocation:
    return Invocation([shell.path, *shell.dialect.login, *shell.dialect.flags])


def _for_env(path: str) -> str:
    """Write a path as the value of ENV.

    Shells expand that value, and disagree on how to escape a special character in it. They all run a command
    substitution, so such characters are printed by one.
    """
    return re.sub(r"""[$`\\"']+""", lambda match: f"$(printf '{octal(match)}')", path)


def with_marks(shell: InstalledShell, folder: str, env: Mapping[str, str], host: Host) -> Invocation:
    apple = (host.platform, shell.path) == APPLES_BASH
    dialect = dialects.APPLE_BASH if apple else shell.dialect
    assert dialect.hook and dialect.source
    file = paths.join(host, folder, dialect.hook_file)
    seen = dialect.path(file)
    source = dialect.source.format(dialect.spell(seen))
    flags = [flag.format(source=source, file=seen) for flag in dialect.hook_flags]

    # The variable points at our hook only for the start. The hook's first step gives it back its own value.
    borrowed, restore = {}, ""
    if name := dialect.hook_variable:
        borrowed = {name: {"ZDOTDIR": folder, "ENV": _for_env(seen), "PROMPT_COMMAND": source}[name]}
        restore = f"{name}={quote_posix(env[name])}" if name in env else f"unset {name}"
    if apple:
        borrowed |= {"HISTFILE": "", "__orca_histfile": env.get("HISTFILE", "")}
    text = startup_text(dialect, restore)
    return Invocation([shell.path, *dialect.login, *dialect.flags, *flags], borrowed, {file: text})
