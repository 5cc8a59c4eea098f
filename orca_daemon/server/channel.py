"""A client's WebSocket: framing, the heartbeat, back-pressure and close codes."""

import asyncio
import contextlib
import struct
import sys
from collections.abc import AsyncIterator

from aiohttp import WSCloseCode, WSMsgType, web
from msgspec import Struct

from orca_daemon.protocol import wire
from orca_daemon.protocol.streams import InputRejected
from orca_daemon.server import envelope, limits
from orca_daemon.server.callers import Caller
from orca_daemon.server.peer import Peer

_REASONS = {
    wire.CLOSE_RESTARTING: b"restarting",
    wire.CLOSE_REVOKED: b"revoked",
    wire.CLOSE_NO_HEARTBEAT: b"no heartbeat",
    WSCloseCode.MESSAGE_TOO_BIG: b"the limit for a message is 4 MiB",
    WSCloseCode.BAD_GATEWAY: b"the environment's connection dropped",
}


class Channel(web.WebSocketResponse):
    def __init__(self, request: web.Request) -> None:
        super().__init__(
            protocols=[wire.SUBPROTOCOL],
            autoping=False,
            compress=False,  # it would cost more than it saves, and make a write suspend before it is done
            max_msg_size=limits.MAX_FRAME_BYTES,
            timeout=limits.CLOSE_SECONDS,
            writer_limit=sys.maxsize,  # `send_frame` never suspends; `Peer.writable` is the flow control
        )
        self._request = request
        self._peer = Peer.of(request)

    async def close(self, *, code: int = WSCloseCode.OK, message: bytes = b"", drain: bool = False) -> bool:
        """aiohttp calls this too, with no reason for the code."""
        return await super().close(code=code, message=_REASONS.get(code, message), drain=False)

    @contextlib.asynccontextmanager
    async def opened(self, caller: Caller) -> AsyncIterator[None]:
        await self.prepare(self._request)
        heartbeat = asyncio.create_task(self._beat(caller))
        try:
            with contextlib.suppress(ConnectionError):
                yield
        finally:
            heartbeat.cancel()

    async def _beat(self, caller: Caller) -> None:
        missed = 0
        with contextlib.suppress(ConnectionError):
            while missed < limits.MISSED_PINGS:
                await asyncio.sleep(limits.PING_SECONDS)
                missed = 0 if self._peer.alive else missed + 1
                self._peer.alive = False
                await self.ping()
            caller.cut(wire.CLOSE_NO_HEARTBEAT)

    async def take(self) -> str | bytes | None:
        """Return the next JSON-RPC message or well-formed input frame; None once the client has closed."""
        peer = self._peer
        while True:
            # Ctrl-C must get in while output is backed up, so only a great backlog stops the reading.
            if peer.writing_paused and self._unsent() > limits.MAX_UNSENT_BYTES:
                await peer.writable.wait()
            kind, data, _ = await self.receive()
            peer.alive = True
            if kind is WSMsgType.BINARY:
                if wire.INPUT_HEADER.size <= len(data) <= wire.MAX_MESSAGE_BYTES:
                    return bytes(data)
                await self._reject(data)
            elif kind is WSMsgType.TEXT:
                return str(data)
            elif kind is WSMsgType.PING:
                await self.pong(data)
            elif kind is not WSMsgType.PONG:
                return None

    def _unsent(self) -> int:
        return self._peer.transport.get_write_buffer_size() if self._peer.transport else 0

    async def _reject(self, frame: bytes) -> None:
        if len(frame) < wire.INPUT_HEADER.size:
            await self.reply(envelope.invalid_request("a binary frame starts with a 4-byte subscription"))
        else:
            (subscription,) = wire.INPUT_HEADER.unpack_from(frame)
            await self.notify("terminal.inputRejected", InputRejected(subscription, "limit_exceeded"))

    async def reply(self, data: bytes | None) -> None:
        """Write without suspending."""
        if data:
            await self.send_frame(data, WSMsgType.TEXT)

    async def notify(self, method: str, params: Struct) -> None:
        await self.send_frame(envelope.notification(method, params), WSMsgType.TEXT)
        await self.drained()

    async def send_binary(self, frame: bytes) -> None:
        await self.send_frame(frame, WSMsgType.BINARY)
        await self.drained()

    @property
    def ready(self) -> bool:
        return self._peer.writable.is_set() and not self._gone

    @property
    def _gone(self) -> bool:
        transport = self._peer.transport
        return transport is None or transport.is_closing() or self.closed

    def write_binary(self, frame: bytes) -> None:
        self._write(WSMsgType.BINARY, frame)

    def write_notification(self, method: str, params: Struct) -> None:
        self._write(WSMsgType.TEXT, envelope.notification(method, params))

    def _write(self, kind: WSMsgType, payload: bytes) -> None:
        """aiohttp sends only from a coroutine, which would cost each echo another turn of the loop."""
        size, first = len(payload), 0x80 | kind
        if size < 126:
            header = bytes((first, size))
        else:
            header = (
                struct.pack("!BBH", first, 126, size)
                if size < 2**16
                else struct.pack("!BBQ", first, 127, size)
            )
        assert self._peer.transport
        self._peer.transport.write(header + payload)

    async def drained(self) -> None:
        # A loop, because the first writer to wake may fill the socket again.
        while not self._peer.writable.is_set():
            await self._peer.writable.wait()
        if self._gone:
            raise ConnectionResetError
