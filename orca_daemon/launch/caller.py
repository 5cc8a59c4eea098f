"""What a terminal takes from the process that asked for it, and what it must not take from any other."""

import contextlib
import fnmatch
import functools
import os
import re
import sys
from collections.abc import Mapping

from orca_daemon.launch.host import Host
from orca_daemon.launch.model import Login
from orca_daemon.protocol import variables
from orca_daemon.protocol.terminals import Caller

# Whoever started the daemon may have had these set for another daemon. The token would let every program here
# run commands there, and the other two would send a terminal's own `orca` calls there.
_OURS = ("ORCA_TOKEN", "ORCA_URL", "ORCA_ENVIRONMENT", "ORCA_TERMINAL")
_RENDERER_FLAGS = ("CLAUDE_CODE_ALT_SCREEN_FULL_REPAINT", "CLAUDE_CODE_SCROLL_SPEED")
# Our terminals can stand in for these. Any other TERM names the emulator of somebody's window.
_PLAIN_TERM = re.compile(r"vt\d+|xterm(-256color)?")
# VS Code points these at helpers that talk to one window, through variables that are withheld.
_WINDOW_HELPERS = ("GIT_ASKPASS", "BROWSER")
_OF_VS_CODE = re.compile(r"extensions[/\\]git[/\\]dist[/\\]|[/\\]bin[/\\]helpers[/\\]browser\.")


@functools.lru_cache(maxsize=16)
def _pattern(names: tuple[str, ...], any_case: bool) -> re.Pattern[str]:
    choices = [fnmatch.translate(name.strip()) for name in names] or ["(?!)"]
    return re.compile("|".join(choices), re.IGNORECASE if any_case else 0)


def is_among(host: Host, name: str, names: tuple[str, ...]) -> bool:
    return bool(_pattern(names, host.platform == "win32").match(name))


def login_of(caller: Caller | None, names: tuple[str, ...], host: Host) -> Login:
    if caller is None:
        return Login(names)
    env = {name: value for name, value in caller.env.items() if is_among(host, name, names)}
    return Login(names, env, caller.umask)


def priority_warnings(caller: Caller | None, pid: int) -> list[str]:
    """`pid` is the new terminal's shell, which cannot regain a priority that the keeper has lost."""
    if sys.platform != "win32" and caller and caller.nice is not None:
        with contextlib.suppress(OSError):
            if (nice := os.getpriority(os.PRIO_PROCESS, pid)) > max(caller.nice, 0):
                return [
                    f"The terminal runs at nice {nice}, because the daemon was first started so. To be rid "
                    "of that, run `orca stop --close-terminals`, which ends every terminal."
                ]
    return []


def marks_agent_session(host: Host, name: str) -> bool:
    ours = is_among(host, name, ("CLAUDECODE", "CLAUDE_CODE_*"))
    return ours and not is_among(host, name, _RENDERER_FLAGS)


def is_under_agent(host: Host, env: Mapping[str, str]) -> bool:
    return any(is_among(host, name, ("CLAUDECODE",)) for name in env)


def heritable(host: Host, env: Mapping[str, str], login_names: tuple[str, ...]) -> dict[str, str]:
    """A process's environment, less what describes its window, its login or the agent that started it."""
    # Claude Code exports NO_COLOR to its tools. Outside Claude Code, it is the user's own choice.
    withheld = (*_OURS, *variables.WINDOW, *login_names, *(["NO_COLOR"] * is_under_agent(host, env)))
    return {
        name: value
        for name, value in env.items()
        if not is_among(host, name, withheld)
        and not marks_agent_session(host, name)
        and not (is_among(host, name, ("TERM",)) and not _PLAIN_TERM.fullmatch(value))
        and not (is_among(host, name, _WINDOW_HELPERS) and _OF_VS_CODE.search(value))
    }
