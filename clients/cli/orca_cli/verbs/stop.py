"""`orca stop`."""

import contextlib
import glob
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import psutil

from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.verbs.serve import close_kept_terminals
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.keepers import find_keepers
from orca_daemon.protocol.local.lock import is_locked

_STOP_SECONDS = 120
_POLL_SECONDS = 0.02
_HOW_TO_END = "`orca stop --close-terminals` ends them."


@verb(
    "Stop the daemon. Its terminals live on for the next one, except on Windows.",
    Flag("close-terminals", None, "End every terminal too."),
    examples=["orca stop", "orca stop --close-terminals"],
)
def stop(context: Context) -> None:
    result = stop_daemon(context, context.params)
    if result is not None:
        context.show({"wasRunning": True, **result}, lambda: [_summary(result)])
        return
    running: int | None = 0
    closed, rest = 0, ""
    home = context.home
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # or a wait would take this stop for a crash, and undo it
            os.unlink(home.socket_path())
    kept = sys.platform != "win32" and bool(find_keepers(home.socket_path("keeper")))
    # A terminal that has ended needs no keeper, but may have left jobs behind.
    if context.params.get("closeTerminals") and (
        kept or glob.glob("*.json", root_dir=home.path("terminals"))
    ):
        closed = close_kept_terminals(home)
        rest = f" Closed {closed} terminal{'s' * (closed != 1)}."
    elif kept:
        running, rest = None, f" Its terminals live on; {_HOW_TO_END}"
    context.show(
        {"wasRunning": False, "runningTerminals": running, "closedTerminals": closed},
        lambda: [f"No daemon is running.{rest}"],
    )


def _summary(result: dict[str, Any]) -> str:
    running, closed = result["runningTerminals"], result["closedTerminals"]
    summary = "Stopped the daemon" + (
        f" and closed {closed} terminal{'s' * (closed != 1)}." if closed else "."
    )
    if running == 1:
        return f"{summary} 1 terminal lives on; `orca stop --close-terminals` ends it."
    return summary + (f" {running} terminals live on; {_HOW_TO_END}" if running else "")


def stop_daemon(context: Context, params: dict[str, Any]) -> dict[str, Any] | None:
    """Return once the daemon is gone; None if this home had none."""
    context.never_start()
    named = context.named_target
    status: dict[str, Any] = {}

    def settled() -> bool:
        try:
            status.update(context.call("status.get", {}))
        except OrcaError as error:
            if named or error.code not in ("runtime_unavailable", "outcome_unknown"):
                raise
            return not is_locked(context.home)  # by a daemon that is still starting, or already stopping
        return True

    _wait_until(settled)
    if not status:
        return None
    process = _find(status["pid"]) if context.daemon_is_local else None
    result: dict[str, Any] = context.call("daemon.stop", params)
    if process:
        _wait_until(lambda: _has_ended(process))
    elif named:
        _wait_until(lambda: _has_left(context, status["pid"]))
    return result


def _find(pid: int) -> psutil.Process | None:
    try:
        return psutil.Process(pid)
    except psutil.Error:  # it is in another PID namespace
        return None


def _has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _has_left(context: Context, pid: int) -> bool:
    """It takes a call to tell: a tunnel still accepts connections, and a successor may have the port."""
    try:
        return bool(context.call("status.get", {})["pid"] != pid)
    except OrcaError:
        return True


def _wait_until(gone: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _STOP_SECONDS
    while not gone():
        if time.monotonic() > deadline:
            raise OrcaError("outcome_unknown", "The daemon is still there after two minutes. See its log.")
        time.sleep(_POLL_SECONDS)
