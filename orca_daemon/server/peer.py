"""One TCP or Unix connection: its deadlines, and whether it can take more output."""

import asyncio
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import cast

from aiohttp import web

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.server import limits
from orca_daemon.server.envelope import NULL, error_reply


@dataclass
class Listener:
    remote: bool
    # Connections with no authorised call under way, oldest first. Anyone can open these, so at the bound
    # the oldest makes room: refusing the newest would let a stranger shut the owner out.
    idle: dict["Peer", asyncio.TimerHandle] = field(default_factory=dict)


class Peer(web.RequestHandler):
    def __init__(self, server: web.Server, listener: Listener) -> None:
        super().__init__(server, loop=asyncio.get_running_loop(), auto_decompress=False)
        self.listener = listener
        self.alive = False  # set on any sign of life, and cleared by the heartbeat
        # aiohttp's own drain shares one future among writers, so cancelling one would cancel them all.
        self.writable = asyncio.Event()
        self.writable.set()
        self._socket: asyncio.Transport | None = None  # aiohttp drops `transport` before it has closed
        self._asked = False

    @classmethod
    def of(cls, request: web.Request) -> "Peer":
        return cast(Peer, request.protocol)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._socket = self.transport
        self._idle_for(limits.HEADER_SECONDS)

    def connection_lost(self, exc: BaseException | None) -> None:
        super().connection_lost(exc)
        self._socket = None
        self._leave_idle()
        self.writable.set()

    def pause_writing(self) -> None:
        super().pause_writing()
        self.writable.clear()

    def resume_writing(self) -> None:
        super().resume_writing()
        self.alive = True  # on a slow link a ping waits behind output, but the peer is reading
        self.writable.set()

    def note_request(self) -> None:
        self._asked = True
        self._idle_for(limits.IDLE_SECONDS)

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        self._leave_idle()
        try:
            yield
        finally:
            self._idle_for(limits.IDLE_SECONDS)

    def _leave_idle(self) -> None:
        if timer := self.listener.idle.pop(self, None):
            timer.cancel()

    def _idle_for(self, seconds: float) -> None:
        self._leave_idle()
        if self._socket is None:
            return
        idle = self.listener.idle
        if len(idle) >= limits.MAX_IDLE_CONNECTIONS:
            limit = f"{limits.MAX_IDLE_CONNECTIONS} idle connections"
            next(iter(idle))._drop(HTTPStatus.TOO_MANY_REQUESTS, limit)
        limit = f"{seconds:g} seconds to send a request's headers"
        idle[self] = asyncio.get_running_loop().call_later(
            seconds, self._drop, HTTPStatus.REQUEST_TIMEOUT, limit
        )

    def _drop(self, status: HTTPStatus, limit: str) -> None:
        self._leave_idle()
        assert self._socket
        if not self._asked and not self._socket.is_closing():
            body = error_reply(NULL, OrcaError("limit_exceeded", f"The limit is {limit}."))
            head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json\r\n"
            self._socket.write(
                f"{head}Content-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body
            )
        self._socket.abort()
