"""The environment that a terminal starts with."""

import re
from collections.abc import Mapping

from orca_daemon.launch.host import Host

# Whoever started the daemon may have had these set for another daemon. The token would let every program here
# run commands there, and the other two would send a terminal's own `orca` calls there.
_OURS = frozenset({"ORCA_TOKEN", "ORCA_URL", "ORCA_ENVIRONMENT"})
# These describe the terminal that the daemon was started in. With them, tmux refuses to start as "nested",
# and programs wrap their sequences for a multiplexer that is not there.
_OUTER_TERMINAL = frozenset({"COLUMNS", "LINES", "TERMCAP", "TMUX", "TMUX_PANE", "STY", "WINDOWID"})
_NOT_INHERITED = _OURS | _OUTER_TERMINAL
_REPAINT = "CLAUDE_CODE_ALT_SCREEN_FULL_REPAINT"
_RENDERER_FLAGS = frozenset({_REPAINT, "CLAUDE_CODE_SCROLL_SPEED"})
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name))


def _marks_agent_session(name: str) -> bool:
    return name == "CLAUDECODE" or (name.startswith("CLAUDE_CODE_") and name not in _RENDERER_FLAGS)


def _key(host: Host, name: str) -> str:
    return name.upper() if host.platform == "win32" else name


def merged(host: Host, *layers: Mapping[str, str]) -> dict[str, str]:
    """Later layers win, on Windows whatever the case of the name."""
    if host.platform != "win32":
        return {name: value for layer in layers for name, value in layer.items()}
    return dict({name.upper(): (name, value) for layer in layers for name, value in layer.items()}.values())


def given(host: Host, asked: Mapping[str, str], handle: str, warnings: list[str]) -> dict[str, str]:
    """The caller's variables and the terminal's handle: all that crosses into WSL or to an SSH host."""
    if stripped := [name for name in asked if _marks_agent_session(_key(host, name))]:
        warnings.append(
            f"{', '.join(stripped)} in env is withheld, so that an agent starts as a session of its own. "
            "To set it all the same, do so in the command or the shell's profile."
        )
    kept = {name: value for name, value in asked.items() if name not in stripped}
    return merged(host, kept, {"ORCA_TERMINAL": handle})


def whole(host: Host, extra: Mapping[str, str], asked: Mapping[str, str]) -> dict[str, str]:
    """The daemon's environment less what must not be inherited, with `extra` on top.

    `asked` is the caller's `env` as it came. It is only looked at for signs that an agent is calling.
    """
    # Claude Code exports NO_COLOR to its tools. Outside Claude Code, it is the user's own choice.
    under_agent = any(_key(host, name) == "CLAUDECODE" for name in (*host.environ, *asked))
    withheld = _NOT_INHERITED | {"NO_COLOR"} if under_agent else _NOT_INHERITED
    inherited = {
        name: value
        for name, value in host.environ.items()
        if (key := _key(host, name)) not in withheld and not _marks_agent_session(key)
    }
    env = merged(host, {_REPAINT: "1"} if host.platform == "win32" else {}, inherited, extra)
    has_term = any(_key(host, name) == "TERM" and value for name, value in env.items())
    return env if has_term else merged(host, env, {"TERM": "xterm-256color"})
