"""Binding the sockets, accepting connections, and telling local clients where they are."""

import asyncio
import contextlib
import errno
import functools
import json
import os
import socket
import ssl
import sys

from aiohttp import web

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import write_private
from orca_daemon.protocol.local.home import Home
from orca_daemon.server import limits
from orca_daemon.server.peer import Listener, Peer

_BACKLOG = 1024
_ACCEPT_PAUSE_SECONDS = 0.05
_IN_USE = (errno.EADDRINUSE, 10048, 10013)  # and Winsock's, for a port that is taken or that Hyper-V reserves


def bind_tcp(host: str, port: int, flag: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (host, port), family=family, backlog=_BACKLOG, dualstack_ipv6=host == "::"
        )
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
    listener.listen(_BACKLOG)
    return listener


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


async def accept(server: web.Server, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
    """Serve `listener` until cancelled, then close it.

    `loop.create_server` would put no bound on TLS handshakes, and on Windows it stops listening for good when
    one client resets too early.
    """
    loop = asyncio.get_running_loop()
    peers = functools.partial(Peer, server, Listener(remote=tls is not None))
    timeout = limits.HEADER_SECONDS if tls else None
    handshakes: dict[asyncio.Task[None], None] = {}  # oldest first

    async def greet(connection: socket.socket) -> None:
        with contextlib.suppress(OSError):
            await loop.connect_accepted_socket(peers, connection, ssl=tls, ssl_handshake_timeout=timeout)

    listener.setblocking(False)
    with listener:
        while True:
            try:
                connection, _ = await loop.sock_accept(listener)
            except OSError:
                await asyncio.sleep(_ACCEPT_PAUSE_SECONDS)  # out of descriptors, or that early reset
                continue
            if len(handshakes) >= limits.MAX_IDLE_CONNECTIONS:
                next(iter(handshakes)).cancel()
            task = loop.create_task(greet(connection))
            handshakes[task] = None
            task.add_done_callback(handshakes.pop)
            await asyncio.sleep(0)  # asyncio's `sock_accept` never yields while connections keep coming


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
