"""Paths as the host writes them, and as Git Bash and WSL see a Windows host's."""

import ntpath
import posixpath
import re

from orca_daemon.launch.host import Host
from orca_daemon.protocol.errors import OrcaError

_DRIVE = re.compile(r"([A-Za-z]):[\\/]")
_UNC = re.compile(r"[\\/]{2}[^\\/]")
_WSL_SHARE = re.compile(r"[\\/]{2}(?:\?\\UNC\\)?wsl(?:\$|\.localhost)[\\/]+([^\\/]*)(.*)", re.I | re.S)


def join(host: Host, *parts: str) -> str:
    if host.platform == "win32":
        return ntpath.normpath(ntpath.join(*parts))
    return posixpath.normpath(posixpath.join(*parts))


def is_unc(path: str) -> bool:
    return bool(_UNC.match(path))


def is_windows_path(path: str) -> bool:
    return bool(_DRIVE.match(path)) or is_unc(path)


def is_absolute(host: Host, path: str) -> bool:
    return is_windows_path(path) if host.platform == "win32" else path.startswith("/")


def is_in_home(path: str) -> bool:
    return path == "~" or path.startswith(("~/", "~\\"))


def expand_home(host: Host, path: str) -> str:
    return host.home + path[1:] if is_in_home(path) else path


def existing_folder(host: Host, path: str, what: str) -> str:
    if problem := host.folder_problem(path):
        raise OrcaError("invalid_argument", f"{what} {path[:1000]!r} {problem}.")
    return path


def wsl_share(path: str) -> tuple[str, str] | None:
    r"""Split `\\wsl$\Distro\p` into the distro and `/p`."""
    match = _WSL_SHARE.match(path)
    return (match[1], forward_slashes(match[2]) or "/") if match else None


def forward_slashes(path: str) -> str:
    return path.replace("\\", "/")


def _mounted(path: str, root: str) -> str:
    drive = _DRIVE.match(path)
    return forward_slashes(f"{root}/{drive[1].lower()}{path[2:]}" if drive else path)


def for_git_bash(path: str) -> str:
    return _mounted(path, "")


def for_wsl(path: str) -> str:
    share = wsl_share(path)
    return share[1] if share else _mounted(path, "/mnt")
