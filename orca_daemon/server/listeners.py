"""Binding the sockets, and telling local clients where they are."""

import contextlib
import errno
import json
import os
import socket
import sys

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import write_private
from orca_daemon.protocol.local.home import Home

BACKLOG = 1024
_IN_USE = (errno.EADDRINUSE, 10048)  # the second is Winsock's


def bind_tcp(host: str, port: int, flag: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG, dualstack_ipv6=host == "::")
    except (OSError, OverflowError, ValueError) as error:
        if isinstance(error, OSError) and error.errno in _IN_USE:
            raise OrcaError(
                "runtime_unavailable",
                f"Port {port} on {host} is already in use. Stop what uses it, or pick another with {flag}.",
                reason="port_in_use",
            ) from error
        raise OrcaError(
            "invalid_argument", f"Cannot listen on {host} port {port}: {error}. Check {flag}."
        ) from error


def bind_unix(home: Home, cleanup: contextlib.ExitStack) -> socket.socket | None:
    """The caller holds the lock, so whatever is at the socket's path is left from a crash."""
    if sys.platform == "win32":
        return None
    path = home.socket_path()
    listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
    try:
        _remove(path)
        listener.bind(path)
        os.chmod(path, 0o600)
    except OSError as error:
        raise OrcaError("storage_failed", f"Cannot listen on {path}: {error.strerror}.") from error
    cleanup.callback(_remove, path)
    listener.listen(BACKLOG)
    return listener


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def write_runtime_file(home: Home, url: str, token: str, warnings: list[str]) -> None:
    """The file stays after a stop, so that a start on a full disk can write into the block that it holds."""
    data = json.dumps({"version": 1, "url": url, "token": token, "pid": os.getpid()}).encode()
    try:
        write_private(home.runtime_file, data, sync=False)
    except OrcaError as error:
        warnings.append(error.message)
        with contextlib.suppress(OSError), open(home.runtime_file, "r+b") as file:
            file.write(data)
            file.truncate()
