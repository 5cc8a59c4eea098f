"""Checking a project before it is stored."""

import posixpath
import re

from orca_daemon.launch import checks, paths
from orca_daemon.launch.host import Host
from orca_daemon.launch.runtimes import ssh, wsl
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import Project, ProjectAddParams, ProjectRuntime, SshRuntime, WslRuntime

_DISTRO = re.compile(r"\w[\w.-]*")


def check_project(params: ProjectAddParams, host: Host) -> Project:
    name, path, runtime = params.name, params.path, params.runtime
    if not name.isprintable() or name != name.strip():
        raise checks.invalid(f"The project name {name!r} has a control character, or a space at one end.")
    checks.check_text(path, "path")
    if isinstance(runtime, SshRuntime):
        return Project(name, *_over_ssh(path, runtime, host))
    if isinstance(runtime, WslRuntime):
        return Project(name, *_in_wsl(path, runtime, host))
    path = paths.expand_home(host, path)
    if not paths.is_absolute(host, path):
        raise _not_absolute(path)
    return Project(name, paths.existing_folder(host, paths.join(host, path), "path"), ProjectRuntime("host"))


def _not_absolute(path: str) -> OrcaError:
    return checks.invalid(f"path must be an absolute folder where the project runs; got {path[:200]!r}.")


def _over_ssh(path: str, asked: SshRuntime, host: Host) -> tuple[str, ProjectRuntime]:
    config_file = asked.config_file and paths.expand_home(host, asked.config_file)
    runtime = ProjectRuntime(
        "ssh", host=asked.host, user=asked.user, port=asked.port, config_file=config_file
    )
    ssh.check_runtime(runtime, host)
    if not path.startswith("/") and not paths.is_in_home(path):
        raise _not_absolute(path)
    return path, runtime


def _in_wsl(path: str, asked: WslRuntime, host: Host) -> tuple[str, ProjectRuntime]:
    if host.platform != "win32":
        raise OrcaError(
            "unsupported", f"A WSL project needs a Windows host, and this one is {host.platform}."
        )
    if not _DISTRO.fullmatch(asked.distro):
        raise checks.invalid(f"{asked.distro!r} is not a WSL distro's name. `orca shell list` shows them.")
    if not wsl.linux_folder(path, asked.distro, "path").startswith("/"):
        raise _not_absolute(path)
    path = paths.join(host, path) if paths.is_windows_path(path) else posixpath.normpath(path)
    return path, ProjectRuntime("wsl", distro=asked.distro)
