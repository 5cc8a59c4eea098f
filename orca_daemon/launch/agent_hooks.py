"""`hooks` on a create: which agent the launch starts, and what its profile adds to it."""

from pathlib import PurePosixPath, PureWindowsPath

from orca_daemon.agents import Hooked, Site, add_hooks, identify, program_index
from orca_daemon.launch import checks
from orca_daemon.launch.host import Host
from orca_daemon.launch.model import LaunchRequest

_CONSEQUENCE = "It starts without them, so answers are read from its screen."


def check(request: LaunchRequest) -> None:
    if request.params.hooks and not request.params.argv:
        raise checks.invalid(
            "hooks needs argv, because it adds to an agent's arguments, and a command is only text for the "
            "shell. With the CLI, give the agent after `--`."
        )


def warn_if_asked(request: LaunchRequest, where: str, warnings: list[str]) -> None:
    if request.params.hooks:
        warnings.append(f"An agent's hooks cannot reach the daemon {where}. {_CONSEQUENCE}")


def plan(request: LaunchRequest, host: Host, warnings: list[str]) -> Hooked | None:
    """None if no hooks were asked for, or none can be added."""
    params = request.params
    if not (params.hooks and params.argv):
        return None
    name, profile, *_ = identify([params.argv], request.profiles)
    program = program_index(params.argv, profile) if profile else None
    if not (profile and profile.hooks) or program is None:
        warnings.append(f"No profile has hooks for {name!r}. {_CONSEQUENCE}")
        return None
    if profile.hooks.stores_contents and not request.store_contents:
        warnings.append(
            f"The hooks of {name} write to disk, and terminal.storeContents is off. {_CONSEQUENCE}"
        )
        return None
    taken = {key.upper() if host.platform == "win32" else key for key in (*host.environ, *params.env)}
    hooked = add_hooks(profile.hooks, params.argv, program, taken, _site(request, host))
    if not (profile.hooks.args or hooked.env or hooked.after_turn):
        variables = " or ".join(profile.hooks.env) or "a variable"
        warnings.append(f"The hooks of {name} need {variables} to be unset. {_CONSEQUENCE}")
        return None
    return hooked


def _site(request: LaunchRequest, host: Host) -> Site:
    # A project may have its own modules and PYTHON* variables, which -P and -E keep out. But the daemon may
    # itself have been found through PYTHONPATH.
    python = [host.python, "-P" if "PYTHONPATH" in host.environ else "-PE", "-m", "orca_cli"]
    report = ["terminal", "report", "--hook", f"--home={request.daemon_home}", f"--terminal={request.handle}"]
    path = PureWindowsPath if host.platform == "win32" else PurePosixPath
    return Site(path(request.folder), host.python, [*python, *report])
