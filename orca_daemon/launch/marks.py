"""Starting a shell so that it loads our prompt marks after the user's own files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from orca_daemon.launch import dialects, paths
from orca_daemon.launch.detection import Shell
from orca_daemon.launch.host import Host
from orca_daemon.launch.quoting import octal, quote_posix
from orca_daemon.launch.scripts import script


@dataclass(frozen=True, slots=True)
class Start:
    argv: list[str]
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)


def without_marks(shell: Shell) -> Start:
    return Start([shell.path, *shell.dialect.login, *shell.dialect.flags])


def _for_env(path: str) -> str:
    """Shells expand ENV, and disagree on how a quote in it is escaped. They agree on a substitution."""
    return re.sub(r"""[$`\\"']+""", lambda match: f"$(printf '{octal(match)}')", path)


def with_marks(shell: Shell, folder: str, env: Mapping[str, str], host: Host) -> Start:
    apple = host.platform == "darwin" and shell.path == "/bin/bash"
    dialect = dialects.APPLE_BASH if apple else shell.dialect
    assert dialect.hook and dialect.source
    file = paths.join(host, folder, dialect.hook_file)
    seen = dialect.path(file)
    source = dialect.source.format(dialect.spell(seen))
    flags = [flag.format(source=source, file=seen) for flag in dialect.hook_flags]

    borrowed, restore = {}, ""
    if name := dialect.hook_variable:
        borrowed = {name: folder if name == "ZDOTDIR" else _for_env(seen)}
        restore = f"{name}={quote_posix(env[name])}" if name in env else f"unset {name}"
    text = script(
        dialect.hook, restore=restore, borrowed="true" if name else "false", folder=dialect.spell(folder)
    )
    return Start([shell.path, *dialect.login, *dialect.flags, *flags], borrowed, {file: text})
