"""`service.json`, which tells callers to start this home's daemon through systemd or launchd."""

import contextlib
import json
import os
import shlex
import subprocess

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import read_versioned, write_private
from orca_daemon.protocol.local.home import SERVICE_FILE, Home

_VERSION = 1
_MANAGER_SECONDS = 60


class ServiceRecord(msgspec.Struct):
    version: int
    path: str
    start: list[str]


def load_service(home: Home) -> ServiceRecord | None:
    record = read_versioned(home.path(SERVICE_FILE), ServiceRecord, _VERSION)
    return record if record and os.path.exists(record.path) else None


def store_service(home: Home, path: str, start: list[str]) -> None:
    record = ServiceRecord(_VERSION, path, start)
    write_private(home.path(SERVICE_FILE), json.dumps(msgspec.to_builtins(record)).encode())


def forget_service(home: Home) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(home.path(SERVICE_FILE))


def run_manager(command: list[str]) -> None:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_MANAGER_SECONDS,
        )
        if done.returncode == 0:
            return
        cause = " ".join(done.stderr.split()) or f"status {done.returncode}"
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    raise OrcaError(
        "runtime_unavailable", f"The service manager failed at `{shlex.join(command)}`: {cause.rstrip('.')}."
    )
