"""Starting the home's daemon in the background, once however many callers race."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import time

import filelock

from orca_daemon.calling.one_shot import connect
from orca_daemon.calling.service import load_service, run_manager
from orca_daemon.calling.target import local_target
from orca_daemon.calling.threads import start_thread
from orca_daemon.protocol import variables
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import make_private_folder
from orca_daemon.protocol.local.home import Home, storage_error
from orca_daemon.protocol.wire import DEFAULT_PORT

START_SECONDS = 60.0
SERVICE_SECONDS = 30.0
_POLL_SECONDS = 0.1

# `-P` keeps a file in the working folder from standing in for a module.
SERVE_COMMAND = (sys.executable, "-P", "-m", "orca_cli", "serve")

# The caller's window and its choice of daemon. Its login variables are a setting, so the planner drops those.
_CALLERS_VARIABLES = (
    *variables.WINDOW,
    "TERM",
    "ORCA_TERMINAL",
    "ORCA_URL",
    "ORCA_TOKEN",
    "ORCA_ENVIRONMENT",
)


def stderr_file(home: Home) -> str:
    """Where a background daemon says what it cannot log, such as why Python would not start."""
    return home.path("logs", "stderr.log")


def is_running(home: Home) -> bool:
    try:
        connect(local_target(home)).close()
    except OrcaError:
        return False
    return True


def revive_daemon(home: Home) -> None:
    """Start a daemon in place of one that crashed. One that was stopped has removed its socket."""
    if sys.platform != "win32" and os.path.exists(home.socket_path()):
        ensure_daemon(home)


def ensure_daemon(home: Home) -> None:
    """Return once the home's daemon takes calls, or raise what kept it from starting."""
    if is_running(home):
        return
    try:
        make_private_folder(home.folder)
        with filelock.FileLock(home.path("start.lock"), timeout=2 * START_SECONDS):
            if is_running(home):
                return
            if service := load_service(home):
                _start_service(home, service.start)
            else:
                _spawn_daemon(home)
    except OSError as error:
        failure = storage_error(f"start a daemon in {home.folder}", error)
        raise OrcaError("runtime_unavailable", failure.message) from error


def _start_service(home: Home, command: list[str]) -> None:
    try:
        run_manager(command)
        await_service(home)
    except OrcaError as error:
        advice = (
            "A service manages this home, so no other daemon is started; `orca service remove` ends that."
        )
        raise OrcaError(error.code, f"{error} {advice}") from None


def await_service(home: Home) -> None:
    deadline = time.monotonic() + SERVICE_SECONDS
    while not is_running(home):
        if time.monotonic() > deadline:
            raise OrcaError(
                "runtime_unavailable",
                f"The service of {home.folder} was started, but no daemon came up. `orca serve` shows why.",
            )
        time.sleep(_POLL_SECONDS)


def _spawn_daemon(home: Home) -> None:
    """Start a daemon on the default port, or if that is taken on any other."""
    port = DEFAULT_PORT
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return _spawn(home, port)
        except OrcaError as error:
            reason = error.data.get("reason")
            if reason == "port_in_use" and port:
                port = 0
            elif reason != "already_running" or time.monotonic() > deadline:
                raise OrcaError(error.code, f"The daemon could not start. {error}", **error.data) from None
        # Another daemon holds the home: one still starting, or one that is handing its terminals over.
        if is_running(home):
            return None
        time.sleep(_POLL_SECONDS)


def _spawn(home: Home, port: int) -> None:
    environ = variables.without(os.environ, _CALLERS_VARIABLES)
    if os.path.dirname(home.config_file) == home.folder:
        environ["ORCA_HOME"] = home.folder
    make_private_folder(os.path.dirname(stderr_file(home)))
    with open(stderr_file(home), "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stderr:
        process = _detach([*SERVE_COMMAND, "--port", str(port), "--json"], environ, stderr.fileno())
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def watch() -> None:
        assert process.stdout
        with process.stdout:
            lines.put(process.stdout.readline())
        process.wait()  # or the daemon would stay a zombie for as long as the caller lives

    # Nobody joins this thread: it lasts as long as the daemon, which is meant to outlive the caller.
    start_thread(watch, "orca-daemon")
    answer = {}
    with contextlib.suppress(queue.Empty, ValueError):
        answer = json.loads(lines.get(timeout=START_SECONDS))
    if error := answer.get("error"):
        raise OrcaError(error["code"], error["message"], **error.get("data", {}))
    if answer.get("type") != "ready":
        raise OrcaError("runtime_unavailable", f"It never became ready. See {stderr_file(home)}.")


def _detach(command: list[str], environ: dict[str, str], stderr: int) -> subprocess.Popen[bytes]:
    """Start a process that holds none of the caller's terminal, pipes or folder."""

    def start(flags: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=os.path.splitdrive(sys.executable)[0] + os.sep,
            env=environ,
            start_new_session=True,
            creationflags=flags,
        )

    if sys.platform != "win32":
        return start(0)
    # A hidden console rather than none, or pywinpty would open a visible one.
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:  # leave the caller's job if it allows that: sshd and CI runners end every process in theirs
        return start(flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        return start(flags)
