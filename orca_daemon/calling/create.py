"""The caller's paths and variables, as a daemon must be given them."""

from __future__ import annotations

import os
import sys

from orca_daemon.protocol import versions
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def callers_path(path: str) -> str:
    """Resolve a path as the caller's shell would, for a daemon on the same machine."""
    path = os.path.expanduser(path)
    # On Windows a leading slash is a path in WSL, which must not gain a drive.
    if not path or path.startswith("/"):
        return path
    try:
        return os.path.abspath(path)
    except FileNotFoundError:
        raise OrcaError("invalid_argument", "The current folder is gone. Name another one.") from None


def in_callers_folder(params: dict[str, Any]) -> dict[str, Any]:
    """Resolve `cwd` against the caller's folder, unless a project supplies the folder."""
    return params if "project" in params else {**params, "cwd": callers_path(params.get("cwd", "."))}


def with_caller(params: dict[str, Any], local_status: Any) -> dict[str, Any]:
    """Add `caller` to a call that takes it. `local_status` is `status.get` of a local daemon, else None.

    Another machine is told nothing unless `inheritEnv` asks for it.
    """
    if local_status is not None and versions.CALLER in local_status["capabilities"]:
        return {**params, "caller": {"env": _variables(), **_process()}}
    if not params.get("inheritEnv"):
        return params
    from orca_daemon.protocol.variables import ACCOUNT, LOGIN, without

    return {**params, "caller": {"env": without(_variables(), ACCOUNT + LOGIN)}}


def _variables() -> dict[str, str]:
    """Those that JSON can carry. Python stands a surrogate in for each byte that is not UTF-8."""
    return {
        name: value
        for name, value in os.environ.items()
        if name and "=" not in name and (name + value).encode(errors="ignore").decode() == name + value
    }


def _process() -> dict[str, int]:
    if sys.platform == "win32":
        return {}
    # Only setting the umask reads it. A file that another thread makes meanwhile is private, at worst.
    mask = os.umask(0o077)
    os.umask(mask)
    return {"umask": mask, "nice": os.getpriority(os.PRIO_PROCESS, 0)}
