"""The caller's own terminal: its size, its keys, and raw mode. `window` has what is drawn in it."""

import os
import sys
from typing import Any

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import MAX_COLS, MAX_ROWS

if sys.platform == "win32":
    from orca_cli.console.windows import escapes_enabled as escapes_enabled
    from orca_cli.console.windows import raw_mode as raw_mode
    from orca_cli.console.windows import read_keys as read_keys
    from orca_cli.console.windows import resizes as resizes
else:
    from orca_cli.console.posix import escapes_enabled as escapes_enabled
    from orca_cli.console.posix import raw_mode as raw_mode
    from orca_cli.console.posix import read_keys as read_keys
    from orca_cli.console.posix import resizes as resizes


def insist_on_terminal() -> None:
    if not (os.isatty(0) and os.isatty(1)):
        raise OrcaError(
            "invalid_argument",
            "Attaching needs a terminal on standard input and output. For a pipe, use `orca terminal tail`.",
        )


def size() -> tuple[int, int]:
    cols, rows = os.get_terminal_size(1)
    return min(cols or 80, MAX_COLS), min(rows or 24, MAX_ROWS)  # a serial line reports zeros


def is_own(handle: str, pid: int, daemon_is_local: bool) -> bool:
    """Whether this command runs in that terminal."""
    in_its_session = sys.platform != "win32" and daemon_is_local and pid == os.getsid(0)
    return in_its_session or handle == os.environ.get("ORCA_TERMINAL")


def refuse_loop(terminal: dict[str, Any], daemon_is_local: bool) -> None:
    """Refuse to show a terminal in itself, which would repeat its output for ever."""
    if terminal["status"] == "running" and is_own(terminal["handle"], terminal["pid"], daemon_is_local):
        raise OrcaError("invalid_argument", "This is that terminal itself. Run the command from another one.")
