"""The environment that a terminal starts with."""

import re
from collections.abc import Mapping

import msgspec

from orca_daemon.launch import caller, checks
from orca_daemon.launch.host import Host
from orca_daemon.launch.model import Login
from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.terminals import CreateParams

_REPAINT = "CLAUDE_CODE_ALT_SCREEN_FULL_REPAINT"
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name))


def _key(host: Host, name: str) -> str:
    return name.upper() if host.platform == "win32" else name


def merged(host: Host, *layers: Mapping[str, str]) -> dict[str, str]:
    """Later layers win, on Windows whatever the case of the name."""
    if host.platform != "win32":
        return {name: value for layer in layers for name, value in layer.items()}
    return dict({name.upper(): (name, value) for layer in layers for name, value in layer.items()}.values())


def given(host: Host, asked: Mapping[str, str], handle: str, warnings: list[str]) -> dict[str, str]:
    """The caller's variables and the terminal's handle: all that crosses into WSL or to an SSH host."""
    if stripped := [name for name in asked if caller.marks_agent_session(host, name)]:
        warnings.append(
            f"{', '.join(stripped)} in env is withheld, so that an agent starts as a session of its own. "
            "To set it all the same, do so in the command or the shell's profile."
        )
    kept = {name: value for name, value in asked.items() if name not in stripped}
    return merged(host, kept, {"ORCA_TERMINAL": handle})


def lasting(params: CreateParams, project: Project | None, login: Login, host: Host) -> CreateParams:
    """The request as it may be stored: with no `caller`, and with what `inheritEnv` takes moved to `env`."""
    env = params.env
    if params.inherit_env:
        if params.caller is None:
            raise checks.invalid("inheritEnv needs the variables to inherit, in caller.env.")
        if project and project.runtime.kind != "host":
            raise checks.invalid(
                f"inheritEnv is refused: the project {project.name} runs on another system, where this "
                "environment would be wrong. Name the variables that it needs in env."
            )
        inherited = {
            name: value
            for name, value in caller.heritable(host, params.caller.env, login.names).items()
            # Off Windows, a name that is no identifier is most likely a function that bash has exported.
            if _key(host, name) != "TERM" and (host.platform == "win32" or is_identifier(name))
        }
        env = merged(host, inherited, env)
    return msgspec.structs.replace(params, env=env, caller=None, inherit_env=False)


def whole(host: Host, login: Login, extra: Mapping[str, str], asked: Mapping[str, str]) -> dict[str, str]:
    """The daemon's environment less what must not be inherited, then the caller's login, then `extra`.

    `asked` is the caller's `env` as it came. It is only looked at for signs that an agent is calling.
    """
    checks.check_variables(login.env or {}, "caller.env")
    # A service manager's login variables are not those of some earlier caller, so they serve as a default.
    withheld = () if login.env is None and host.is_service else login.names
    if caller.is_under_agent(host, asked):
        withheld = (*withheld, "NO_COLOR")
    inherited = caller.heritable(host, host.environ, withheld)
    defaults = {_REPAINT: "1"} if host.platform == "win32" else {}
    env = merged(host, defaults, inherited, login.env or {}, extra)
    has_term = any(_key(host, name) == "TERM" and value for name, value in env.items())
    return env if has_term else merged(host, env, {"TERM": "xterm-256color"})
