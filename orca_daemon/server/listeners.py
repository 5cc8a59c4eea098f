"""Binding the TCP sockets, and accepting connections."""

import asyncio
import contextlib
import errno
import functools
import socket
import ssl

from aiohttp import web

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.descriptors import Reserve, exhaustion_error, is_exhaustion
from orca_daemon.server import limits
from orca_daemon.server.envelope import NULL, error_reply
from orca_daemon.server.peer import Listener, Peer

_BACKLOG = 1024
_ACCEPT_PAUSE_SECONDS = 0.05
_RESERVED_CONNECTIONS = 3
_TURN_AWAY_SECONDS = 0.2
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


class Listeners:
    """Accepts connections on each socket that it is given, and closes the socket when it is done with it.

    `loop.create_server` would put no bound on TLS handshakes, and on Windows it stops listening for good when
    one client resets too early.
    """

    def __init__(self, server: web.Server) -> None:
        self._server = server
        self._tasks = Tasks()
        self._unix: asyncio.Task[None] | None = None
        self._remote: asyncio.Task[None] | None = None

    def add(self, listener: socket.socket) -> None:
        self._start(listener, None)

    async def replace_remote(self, remote: tuple[socket.socket, ssl.SSLContext] | None) -> None:
        """Whoever came through the earlier one is cut off, and its port is free when this returns."""
        if self._remote:
            self._remote.cancel()
            await asyncio.wait([self._remote])
            for peer in self._server.connections:
                if isinstance(peer, Peer) and peer.listener.remote and peer.transport:
                    peer.transport.abort()
        self._remote = self._start(*remote) if remote else None

    def replace_unix(self, listener: socket.socket) -> None:
        """Connections that came through the earlier Unix socket carry on."""
        if self._unix:
            self._unix.cancel()
        self._unix = self._start(listener, None)

    async def stop(self) -> None:
        await self._tasks.close()

    def _start(self, listener: socket.socket, tls: ssl.SSLContext | None) -> asyncio.Task[None]:
        # Now and not in the task: the limit is on a descriptor's number, so the reserve needs low ones.
        reserve = Reserve(_RESERVED_CONNECTIONS + 1)
        task = self._tasks.start(self._serve(listener, tls, reserve))
        task.add_done_callback(lambda _: reserve.close())
        task.add_done_callback(lambda _: listener.close())
        return task

    async def _serve(self, listener: socket.socket, tls: ssl.SSLContext | None, reserve: Reserve) -> None:
        loop = asyncio.get_running_loop()
        peers = functools.partial(Peer, self._server, Listener(remote=tls is not None))
        timeout = limits.HEADER_SECONDS if tls else None
        handshakes: dict[asyncio.Task[None], None] = {}  # oldest first

        async def greet(connection: socket.socket) -> None:
            with contextlib.suppress(OSError):
                await loop.connect_accepted_socket(peers, connection, ssl=tls, ssl_handshake_timeout=timeout)

        listener.setblocking(False)
        try:
            while True:
                try:
                    connection = await _accept(listener, reserve, plain=tls is None)
                except OSError:
                    await asyncio.sleep(_ACCEPT_PAUSE_SECONDS)  # not even the reserve helped, or that reset
                    continue
                if len(handshakes) >= limits.MAX_IDLE_CONNECTIONS:
                    next(iter(handshakes)).cancel()
                task = self._tasks.start(greet(connection))
                handshakes[task] = None
                task.add_done_callback(handshakes.pop)
                await asyncio.sleep(0)  # asyncio's `sock_accept` never yields while connections keep coming
        finally:
            for handshake in handshakes if tls else ():
                handshake.cancel()


async def _accept(listener: socket.socket, reserve: Reserve, *, plain: bool) -> socket.socket:
    """With no descriptor free, the reserve still lets in a few callers, who can then close terminals.

    Its last descriptor is for telling each further caller why not, which beats leaving them to wait.
    """
    while True:
        try:
            connection, _ = await asyncio.get_running_loop().sock_accept(listener)
        except OSError as error:
            if not is_exhaustion(error):
                raise
        else:
            reserve.refill()
            return connection
        reserve.free_one()
        try:
            connection, _ = listener.accept()
            if reserve:
                return connection
            with connection:
                if plain:
                    await _turn_away(connection)
        finally:
            if not reserve:
                reserve.refill()


async def _turn_away(connection: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    body = error_reply(NULL, exhaustion_error())
    head = "HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\nConnection: close\r\n"
    connection.setblocking(False)
    with contextlib.suppress(OSError):
        async with asyncio.timeout(_TURN_AWAY_SECONDS):
            await loop.sock_sendall(connection, f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
            # Closing with the request unread would discard the answer.
            while await loop.sock_recv(connection, 1 << 16):  # noqa: ASYNC110
                await asyncio.sleep(0)
