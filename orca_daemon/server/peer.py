"""One TCP or Unix connection: its deadlines and its buffers.

aiohttp has no hook for a connection that sends no request, nor for the bytes that it buffers, so `Peer`
extends its protocol class, and looks at that class's queue of parsed requests.
"""

import asyncio
import contextlib
import socket
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import cast

from aiohttp import StreamReader, web

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.server import limits
from orca_daemon.server.allowance import Allowance
from orca_daemon.server.envelope import NULL, error_reply
from orca_daemon.server.inlet import Inlet
from orca_daemon.server.outlet import TLS_PIECE_BYTES, Outlet
from orca_daemon.server.pace import Pace

_SMALL_BUFFER_BYTES = 8192


@dataclass
class Listener:
    remote: bool
    # Connections with no authorised call under way, oldest first. Anyone can open these, so at the bound
    # the oldest makes room: refusing the newest would let a stranger shut the owner out.
    idle: dict["Peer", asyncio.TimerHandle] = field(default_factory=dict)
    requests: Pace = field(default_factory=Pace)


class Peer(web.RequestHandler):
    def __init__(self, server: web.Server, listener: Listener) -> None:
        super().__init__(
            server, loop=asyncio.get_running_loop(), auto_decompress=False, read_bufsize=_SMALL_BUFFER_BYTES
        )
        self.listener = listener
        self.alive = False  # set on any sign of life, and cleared by the heartbeat
        self._socket: asyncio.Transport | None = None  # aiohttp drops `transport` before it has closed
        self._sent_request = False
        self._body: StreamReader | None = None  # of the latest request
        self._head_bytes = 0  # of the next one
        self._inlet: Inlet | None = None
        self._outlet: Outlet | None = None

    @classmethod
    def of(cls, request: web.Request) -> "Peer":
        return cast(Peer, request.protocol)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._socket = self.transport
        assert self._socket
        self._socket.set_write_buffer_limits(TLS_PIECE_BYTES)
        # Under TLS, pausing takes effect only once this much more has been read.
        if limit_reads := getattr(transport, "set_read_buffer_limits", None):
            limit_reads(_SMALL_BUFFER_BYTES)
        self._idle_for(limits.HEADER_SECONDS)

    def connection_lost(self, exc: BaseException | None) -> None:
        super().connection_lost(exc)
        self._socket = None
        self._leave_idle()
        if self._outlet:
            self._outlet.close()
        self._inlet = self._outlet = self._body = None

    def data_received(self, data: bytes) -> None:
        if self._inlet:
            self.alive = True
            self._inlet.receive(data)
            return
        # In pieces, so that little is parsed past a limit. aiohttp itself passes no data, to resume parsing.
        for start in range(0, len(data) or 1, _SMALL_BUFFER_BYTES):
            if not self._parse_http(data[start : start + _SMALL_BUFFER_BYTES]):
                break

    def _parse_http(self, data: bytes) -> bool:
        """Say whether the connection is within its limits. aiohttp's own allow it megabytes of headers."""
        queued, in_body = len(self._messages), self._body and not self._body.is_eof()
        super().data_received(data)
        if len(self._messages) > queued:
            self._body, self._head_bytes = self._messages[-1][1], 0
        elif not in_body:
            self._head_bytes += len(data)
        if len(self._messages) > limits.MAX_PIPELINED_REQUESTS:
            limit = f"{limits.MAX_PIPELINED_REQUESTS} requests sent ahead on one connection"
            self._drop(HTTPStatus.TOO_MANY_REQUESTS, limit)
        elif self._head_bytes > limits.MAX_HEAD_BYTES:
            limit = f"{limits.MAX_HEAD_BYTES // 1024} KiB of headers"
            self._drop(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, limit)
        else:
            return True
        return False

    def pause_writing(self) -> None:
        super().pause_writing()
        if self._outlet:
            self._outlet.pause()

    def resume_writing(self) -> None:
        super().resume_writing()
        self.alive = True  # on a slow link a ping waits behind output, but the peer is reading
        if self._outlet:
            self._outlet.resume()

    def take_over(self, allowance: Allowance, tasks: Tasks) -> tuple[Inlet, Outlet]:
        """Count all further input and output against `allowance`. It is for a WebSocket, and lasts."""
        if self._socket is None:
            raise ConnectionResetError
        self._inlet = Inlet(self._socket, super().data_received, allowance, tasks)
        self._outlet = Outlet(self._socket, allowance, self.writing_paused)
        return self._inlet, self._outlet

    def shrink_buffers(self) -> None:
        """One read takes whatever the kernel holds, so only the kernel can make reads small."""
        if self._socket and (connection := self._socket.get_extra_info("socket")):
            with contextlib.suppress(OSError):  # it has just closed
                for buffer in (socket.SO_RCVBUF, socket.SO_SNDBUF):
                    connection.setsockopt(socket.SOL_SOCKET, buffer, _SMALL_BUFFER_BYTES)

    def note_request(self) -> None:
        self._sent_request = True
        self._idle_for(limits.IDLE_SECONDS)

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        """An authorised call is under way, so the connection is not dropped as idle."""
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
        most = limits.MAX_IDLE_TLS_CONNECTIONS if self.listener.remote else limits.MAX_IDLE_CONNECTIONS
        if len(idle) >= most:
            next(iter(idle))._drop(HTTPStatus.TOO_MANY_REQUESTS, f"{most} idle connections")
        limit = f"{seconds:g} seconds to send a request's headers"
        idle[self] = asyncio.get_running_loop().call_later(
            seconds, self._drop, HTTPStatus.REQUEST_TIMEOUT, limit
        )

    def _drop(self, status: HTTPStatus, limit: str) -> None:
        """Close at once. The reason is sent only if it cannot pass for an earlier request's answer."""
        self._leave_idle()
        if self._socket is None:
            return
        self.close()  # so that aiohttp starts on no request that it has queued
        if not self._sent_request and not self._socket.is_closing():
            body = error_reply(NULL, OrcaError("limit_exceeded", f"The limit is {limit}."))
            head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json\r\n"
            self._socket.write(
                f"{head}Content-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body
            )
        self._socket.abort()
