"""Terminals on another machine, through the system's OpenSSH client.

Nothing is typed, since what looks like a slow shell may be a password or host-key question. The folder, the
variables and the command all travel in ssh's own remote command.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence

from orca_daemon.launch import checks, environment, lookup, paths
from orca_daemon.launch.host import Host
from orca_daemon.launch.model import LaunchRequest
from orca_daemon.launch.runtimes import far_side
from orca_daemon.launch.shells.quoting import quote_posix
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import Project, ProjectRuntime

# ssh_config can paste either name into a ProxyCommand, so neither may hold anything that a shell acts on.
_NAMES = {"host": re.compile(r"[\w:][\w.:%+@-]*"), "user": re.compile(r"\w[\w.@+\\-]*")}


def check_runtime(runtime: ProjectRuntime, host: Host) -> None:
    for what, pattern in _NAMES.items():
        name = getattr(runtime, what)
        if name is not None and not pattern.fullmatch(name):
            raise checks.invalid(
                f"The SSH {what} {name!r} is not a plain name. It cannot start with '-', or contain spaces, "
                "quotes or shell operators."
            )
    if runtime.port is not None and not 0 < runtime.port < 2**16:
        raise checks.invalid(f"The SSH port must be from 1 to 65535; got {runtime.port}.")
    if (file := runtime.config_file) is not None:
        checks.check_text(file, "configFile")
        # /dev/null is the usual way to say "no configuration".
        if not paths.is_absolute(host, file) or not (host.is_file(file) or file == "/dev/null"):
            raise checks.invalid(f"configFile {file!r} is not the absolute path of a file on this host.")


def working_folder(cwd: str | None, project: Project) -> str:
    if cwd is None:
        return project.path
    return cwd if paths.is_in_home(cwd) else posixpath.join(project.path, cwd)


def _script(request: LaunchRequest, folder: str, env: Mapping[str, str]) -> str:
    params = request.params
    for name in env:
        if not environment.is_identifier(name):
            raise checks.invalid(f"env has the name {name[:80]!r}; over SSH use only letters, digits and _.")
    place = '"$HOME"' + quote_posix(folder[1:]) if paths.is_in_home(folder) else quote_posix(folder)
    variables = " ".join(f"{name}={quote_posix(value)}" for name, value in env.items())
    words = params.argv or ([] if params.command is None else [params.command])
    return far_side.script_word(
        prompt_marks=request.prompt_marks,
        keep_scrollback=request.keep_scrollback,
        setup=f"cd -- {place} || exit\nexport {variables}",
        kind="argv" if params.argv else "command" if words else "shell",
        words=words,
        stay=not params.exit_with_command,
    )


def _remote_command(*words: str) -> str:
    """sshd gives this to the user's login shell, which could be any. All read plain single quotes alike."""
    return f"exec /bin/sh -c '{far_side.RUNS_FIRST_WORD}' sh " + " ".join(f"'{word}'" for word in words)


def client_argv(
    request: LaunchRequest, runtime: ProjectRuntime, folder: str, env: Mapping[str, str], host: Host
) -> list[str]:
    check_runtime(runtime, host)  # the project store is a file that anyone may have edited
    if not (client := next(lookup.on_path(host, "ssh"), None)):
        raise OrcaError("spawn_failed", "ssh is not on the daemon's PATH. Install the OpenSSH client.")
    # Without `-e none`, a pasted line that starts with "~." would hang up.
    argv = [client, "-tt", "-e", "none", "-o", "RemoteCommand=none"]
    if request.params.exit_with_command:
        argv += ["-o", "LogLevel=ERROR"]  # no "Connection closed" after the program's output
    for flag, value in (("-F", runtime.config_file), ("-l", runtime.user), ("-p", runtime.port)):
        if value is not None:
            argv += [flag, str(value)]
    script = _script(request, folder, env)
    size = len(_remote_command(script).encode())
    checks.check_size(size, checks.MAX_LINUX_STRING, "The command with env, encoded for SSH,")

    def build(hooks: Sequence[str]) -> list[str]:
        return [*argv, "--", str(runtime.host), _remote_command(script, *hooks)]

    return far_side.with_hooks(build, host) if request.prompt_marks else build(())
