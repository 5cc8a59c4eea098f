"""A client's WebSocket: framing, the heartbeat, back-pressure and close codes."""

import asyncio
import contextlib
import functools
import struct
from collections.abc import AsyncIterator, Callable
from typing import Literal

from aiohttp import WSCloseCode, WSMsgType, web
from msgspec import Struct

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol import wire
from orca_daemon.protocol.streams import InputRejected
from orca_daemon.server import envelope, limits
from orca_daemon.server.callers import Caller
from orca_daemon.server.envelope import Message
from orca_daemon.server.peer import Peer

_REASONS = {
    wire.CLOSE_RESTARTING: b"restarting",
    wire.CLOSE_REVOKED: b"revoked",
    wire.CLOSE_NO_HEARTBEAT: b"no heartbeat",
    WSCloseCode.MESSAGE_TOO_BIG: b"the limit for a message is 4 MiB",
    WSCloseCode.BAD_GATEWAY: b"the environment's connection dropped",
}
_TEXT, _BINARY = WSMsgType.TEXT, WSMsgType.BINARY
_FINAL = 0x80
_SHORT, _MEDIUM, _LONG = (struct.Struct(layout).pack for layout in ("!BB", "!BBH", "!BBQ"))


class Channel(web.WebSocketResponse[Literal[False]]):
    """aiohttp reads the frames and we write them, through an `Outlet`.

    aiohttp sends only from a coroutine, which costs each echo another round of the event loop, and it
    cannot count what is unsent under TLS.
    """

    def __init__(self, request: web.Request, caller: Caller) -> None:
        super().__init__(
            protocols=[wire.SUBPROTOCOL],
            autoping=False,
            compress=False,  # it would cost more than it saves
            max_msg_size=limits.MAX_FRAME_BYTES,
            timeout=limits.CLOSE_SECONDS,
            decode_text=False,
        )
        self.tasks = Tasks()  # they end when `opened` does
        self._request = request
        self._caller = caller
        self._allowance = caller.allowance
        self._peer = Peer.of(request)

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        self._inlet, self.outlet = self._peer.take_over(self._allowance, self.tasks)
        try:
            await self.prepare(self._request)
            self.tasks.start(self._beat())
            with contextlib.suppress(ConnectionError):
                yield
        finally:
            self._inlet.close()
            await self.tasks.close()

    async def close(self, *, code: int = WSCloseCode.OK, message: bytes = b"", drain: bool = False) -> bool:
        """Send what is unsent, if the client takes it in time, and close. aiohttp calls this too."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(limits.CLOSE_SECONDS):
                await self.outlet.emptied()
        self.outlet.close()
        return await super().close(code=code, message=_REASONS.get(code, message), drain=False)

    async def _beat(self) -> None:
        missed = 0
        while missed < limits.MISSED_PINGS:
            await asyncio.sleep(limits.PING_SECONDS)
            # While its input waits for a buffer, its answer to our ping waits too.
            missed = 0 if self._peer.alive or self._inlet.waiting else missed + 1
            self._peer.alive = False
            self._write(WSMsgType.PING, b"")
        self._caller.cut(wire.CLOSE_NO_HEARTBEAT)

    # Reading

    async def take(self, shortcut: Callable[[bytes], bool] | None = None) -> Message | bytes | None:
        """Return the next JSON-RPC message or well-formed input frame; None once the client has closed.

        While this waits, a key that arrives alone is offered to `shortcut`, which says whether it took it.
        """
        inlet, allowance = self._inlet, self._allowance
        while True:
            inlet.shortcut = shortcut
            try:
                kind, data, _ = await self.receive()
            finally:
                inlet.shortcut = None
            if kind not in (_TEXT, _BINARY, WSMsgType.PING, WSMsgType.PONG):
                return None
            await allowance.pace.step()
            await allowance.room()
            try:
                taken = await allowance.share.run(functools.partial(self._read, kind, data))
            except UnicodeDecodeError:
                await self.close(code=WSCloseCode.INVALID_TEXT)
                return None
            inlet.handled(len(data))
            del data
            if taken:
                return taken

    def _read(self, kind: WSMsgType, data: bytes) -> Message | bytes | None:
        if kind is _TEXT:
            return envelope.parse(data)
        if kind is WSMsgType.PING:
            self._write(WSMsgType.PONG, data)
        elif kind is _BINARY:
            if len(data) < wire.INPUT_HEADER.size:
                self.write_text(envelope.invalid_request("a binary frame starts with a 4-byte subscription"))
            elif len(data) > wire.MAX_MESSAGE_BYTES:
                (subscription,) = wire.INPUT_HEADER.unpack_from(data)
                self.write_notification(
                    "terminal.inputRejected", InputRejected(subscription, "limit_exceeded")
                )
            else:
                return data
        return None

    # Writing

    @property
    def ready(self) -> bool:
        return self.outlet.ready

    async def drained(self) -> None:
        await self.outlet.drained()

    async def notify(self, method: str, params: Struct) -> None:
        self.write_notification(method, params)
        await self.outlet.drained()

    def write_notification(self, method: str, params: Struct) -> None:
        self._write(_TEXT, envelope.notification(method, params))

    def write_text(self, text: bytes | None) -> None:
        if text:
            self._write(_TEXT, text)

    def write_binary(self, frame: bytes) -> None:
        self._write(_BINARY, frame)

    def _write(self, kind: WSMsgType, payload: bytes) -> None:
        size, first = len(payload), _FINAL | kind
        if size < 126:
            header = _SHORT(first, size)
        elif size < 2**16:
            header = _MEDIUM(first, 126, size)
        else:
            header = _LONG(first, 127, size)
        self.outlet.write(header, payload)
