"""What every client does before it sends a create."""

from __future__ import annotations

import os

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.shells import selected_shell
from orca_daemon.protocol.versions import SHELL_SELECTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ShellGate:
    """A daemon older than the `shell` parameter might ignore it and start another shell, so ask first.

    with ShellGate(shell) as gate:
        gate.check(call("status.get"))
    """

    def __init__(self, shell: str) -> None:
        selected_shell(shell)

    def __enter__(self) -> ShellGate:
        return self

    def check(self, status: Any) -> None:
        capabilities = status.get("capabilities") if isinstance(status, dict) else None
        if not isinstance(capabilities, list) or SHELL_SELECTION not in capabilities:
            raise OrcaError(
                "incompatible_runtime",
                f"The host is too old to choose a shell (it lacks {SHELL_SELECTION}), so no terminal was "
                "created. Upgrade it, or leave the shell out.",
            )

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OrcaError) and error.code == "outcome_unknown":
            raise OrcaError(
                "runtime_unavailable",
                "The host did not say whether it can choose a shell, so no terminal was created. "
                "Check that it is running and reachable.",
            ) from error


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
