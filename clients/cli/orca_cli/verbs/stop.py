"""`orca stop`."""

import os
import time
from collections.abc import Callable
from typing import Any

import filelock
import psutil

from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.verbs.serve import close_kept_terminals
from orca_daemon.calling.one_shot import connect_unix
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home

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
    kept = _keeper_is_alive(context.home)
    if kept and context.params.get("closeTerminals"):
        closed = close_kept_terminals(context.home)
        rest = f" Closed {closed} terminal{'s' * (closed != 1)}."
    elif kept:
        running, rest = None, f" Its terminals live on; {_HOW_TO_END}"
    context.show(
        {"wasRunning": False, "runningTerminals": running, "closedTerminals": closed},
        lambda: [f"No daemon is running.{rest}"],
    )


def _summary(result: dict[str, Any]) -> str:
    running, closed = result["runningTerminals"], result["closedTerminals"]
    if closed:
        return f"Stopped the daemon and closed {closed} terminal{'s' * (closed != 1)}."
    if running == 1:
        return "Stopped the daemon. 1 terminal lives on; `orca stop --close-terminals` ends it."
    return "Stopped the daemon." + (f" {running} terminals live on; {_HOW_TO_END}" if running else "")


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
            return not _is_held(context.home)  # by a daemon that is still starting, or already stopping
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


def _is_held(home: Home) -> bool:
    if not os.path.exists(home.lock_file):
        return False
    try:
        with filelock.FileLock(home.lock_file, timeout=0, mode=0o600):
            return False
    except filelock.Timeout:
        return True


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


def _keeper_is_alive(home: Home) -> bool:
    try:
        connect_unix(home.socket_path("keeper")).close()
    except OSError:
        return False
    return True
