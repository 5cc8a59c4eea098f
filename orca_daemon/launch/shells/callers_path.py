"""Putting the PATH that the caller gave back in front, after a login profile has replaced or outranked it.

Debian's /etc/profile sets PATH afresh, and macOS's moves the system's folders first. The folders that the
profile chose stay, behind the caller's.
"""

from orca_daemon.launch.shells import dialects
from orca_daemon.launch.shells.dialects import Dialect

# By the suffix of the shell's scripts. `{0}` is the caller's PATH, quoted. Each may run twice.
_SCRIPTS = {
    ".sh": 'case ${{PATH-}}: in {0}:*) ;; *) export PATH={0}"${{PATH:+:$PATH}}" ;; esac',
    ".fish": (
        "string match -qr -- '^'(string escape --style=regex -- {0}): \"$PATH:\"; or set -gx PATH {0} $PATH"
    ),
    ".nu": "$env.PATH = [{0} ...([$env.PATH?] | flatten | compact)] | split row ':' | uniq",
    ".ps1": "if (-not \"${{env:PATH}}:\".StartsWith({0} + ':')) {{ $env:PATH = {0} + ':' + $env:PATH }}",
}


def script(dialect: Dialect, path: str) -> str:
    return _SCRIPTS[dialect.suffix].format(dialect.quote(path)) + "\n"


def at_startup(dialect: Dialect, path: str) -> str:
    """What to add to the end of the hook's file."""
    if dialect is not dialects.ZSH:
        return "\n" + script(dialect, path)
    # zsh reads that file before the user's. A scheduled command runs just before the first prompt.
    return f"\nzmodload -F zsh/sched b:sched && sched +0 {dialect.quote(script(dialect, path))}\n"
