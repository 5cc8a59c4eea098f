"""The caller's paths, as a daemon on the same machine must be given them."""

from __future__ import annotations

import os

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
