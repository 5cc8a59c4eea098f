"""What /bin/sh is given behind ssh or wsl.exe: a script that starts the login shell, and our hooks.

Nothing is installed there, and the login shell is not known in advance, so every hook travels on the
command line. Each word is a format for printf, with escapes for all that a shell on the way could act on.
"""

import re
import subprocess
from collections.abc import Callable, Sequence

from orca_daemon.launch import checks
from orca_daemon.launch.host import Host
from orca_daemon.launch.shells import dialects, marks
from orca_daemon.launch.shells.quoting import octal, quote_posix
from orca_daemon.launch.shells.scripts import script

RUNS_FIRST_WORD = 'eval "$(printf "$1")"'

# What sh, csh, fish, nu or pwsh would not keep between single quotes, and what printf acts on.
_NOT_LITERAL = re.compile(r"['\\%!\x00-\x1f\x7f‘’‚‛]")
_HOOKED = (dialects.BASH, dialects.ZSH, dialects.FISH, dialects.NU, dialects.PWSH)  # as remote.sh counts them
_RESTORE = (
    'command rm -rf -- "$__orca_dir"; '
    'if [ -n "${{__orca_was+set}}" ]; then {0}=$__orca_was; else unset {0}; fi; unset __orca_dir __orca_was'
)
_HOOKS = [
    _NOT_LITERAL.sub(octal, marks.startup_text(dialect, _RESTORE.format(dialect.hook_variable)))
    for dialect in _HOOKED
]


def script_word(
    *,
    prompt_marks: bool,
    setup: str = "",
    kind: str = "shell",
    words: Sequence[str] = (),
    stay: bool = True,
    keep_scrollback: bool = False,
) -> str:
    """`setup` runs first. `kind` is `shell`, or says whether the words are a `command` or an `argv`."""
    text = script(
        "remote.sh",
        setup=setup,
        login=quote_posix(script("remote_login.sh")),
        marks="true" if prompt_marks else "false",
        kind=kind,
        scrollback="" if keep_scrollback else r"\033[3J",
        after="stay" if stay else "exit",
        words=" ".join(map(quote_posix, words)),
    )
    return _NOT_LITERAL.sub(octal, text)


def with_hooks(build: Callable[[Sequence[str]], list[str]], host: Host) -> list[str]:
    """The client's argv with as many hooks as fit. The caller's own text comes before any of them."""
    candidates = (build(_HOOKS[:count]) for count in range(len(_HOOKS), 0, -1))
    return next((argv for argv in candidates if _fits(argv, host)), None) or build(())


def _fits(argv: list[str], host: Host) -> bool:
    if host.platform == "win32":
        return checks.utf16_length(subprocess.list2cmdline(argv)) <= checks.MAX_WINDOWS_STRING
    return len(argv[-1].encode()) <= checks.MAX_LINUX_STRING  # the far side's limit, whatever ours is
