"""One WebSocket, from its handshake to its end. It is never reopened, and its subscriptions end with it."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Callable
from socket import SHUT_RDWR
from typing import Any, Protocol

import aiohttp
import msgspec

from orca_daemon.calling.failures import not_connected, outcome_unknown, rpc_error, upgrade_refused
from orca_daemon.calling.messages import encode_request
from orca_daemon.calling.pinning import pinned_context
from orca_daemon.calling.target import CONNECT_SECONDS, Target
from orca_daemon.protocol.catalog import NOTIFICATIONS
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.streams import Changed, Output
from orca_daemon.protocol.wire import CLOSE_REVOKED, OUTPUT_HEADER

# After this much silence a ping is sent. If no answer comes in half that time, the connection is dead.
HEARTBEAT_SECONDS = 15.0
_CLOSE_SECONDS = 1.0


class Listener(Protocol):
    """A feed, as its connection sees it: it takes notifications, and at last loses the connection."""

    def take(self, notification: Any) -> None: ...
    def lose(self, connection: "Connection") -> None: ...


class Connection:
    def __init__(self, session: aiohttp.ClientSession, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._session = session
        self._socket = socket
        self._numbers = itertools.count(1)
        self._calls: dict[int, tuple[asyncio.Future[Any], Callable[[Any], None] | None]] = {}
        self.streams: dict[int, Listener] = {}  # by subscription
        self.watchers: set[Listener] = set()  # of `terminal.changed`
        self.alive = True
        self.revoked = False
        self._reader = asyncio.create_task(self._read())  # `close` joins it

    @classmethod
    async def open(cls, target: Target) -> "Connection":
        session = aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(target.socket_path) if target.socket_path else None,
            timeout=aiohttp.ClientTimeout(total=CONNECT_SECONDS),
        )
        try:
            socket = await session.ws_connect(
                f"{target.url}/rpc",
                headers=target.headers,
                ssl=pinned_context(target.fingerprint) if target.fingerprint else True,
                heartbeat=HEARTBEAT_SECONDS,
                max_msg_size=0,  # replies, such as a snapshot, have no limit
                timeout=aiohttp.ClientWSTimeout(ws_close=_CLOSE_SECONDS),
            )
        except BaseException as error:
            await session.close()
            if isinstance(error, aiohttp.WSServerHandshakeError):
                raise upgrade_refused(target.address, error.status) from None
            if isinstance(error, aiohttp.ClientError | OSError):
                raise not_connected(target.address, error) from None
            raise
        return cls(session, socket)

    async def call(
        self, method: str, params: dict[str, Any], on_result: Callable[[Any], None] | None = None
    ) -> Any:
        """`on_result` runs before any later message is read, so a subscriber misses nothing."""
        number = next(self._numbers)
        request = encode_request(method, params, number)
        self._insist_alive()
        reply = asyncio.get_running_loop().create_future()
        self._calls[number] = reply, on_result
        try:
            await self._send(request, aiohttp.WSMsgType.TEXT)
            answer = await reply
        finally:
            del self._calls[number]
        if isinstance(answer, OrcaError):
            raise answer
        return answer

    async def notify(self, method: str, params: dict[str, Any]) -> None:
        """Send a notification, such as an ack, that no longer matters if the connection has ended."""
        with contextlib.suppress(OrcaError):
            await self._send(encode_request(method, params, None), aiohttp.WSMsgType.TEXT)

    async def send_binary(self, frame: bytes) -> None:
        self._insist_alive()
        await self._send(frame, aiohttp.WSMsgType.BINARY)

    def _insist_alive(self) -> None:
        if not self.alive:
            raise OrcaError("runtime_unavailable", "The connection is down, so nothing was sent.")

    async def _send(self, data: bytes, kind: aiohttp.WSMsgType) -> None:
        try:
            await self._socket.send_frame(data, kind)
        except (aiohttp.ClientError, OSError) as error:
            raise outcome_unknown(error) from None

    async def close(self) -> None:
        self.alive = False
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self._socket.close()
        await asyncio.wait([self._reader])

    async def _read(self) -> None:
        cause = "it was closed"
        raw_socket = self._socket.get_extra_info("socket")
        try:
            while True:
                frame = await self._socket.receive()
                if frame.type is aiohttp.WSMsgType.BINARY:
                    subscription, offset = OUTPUT_HEADER.unpack_from(frame.data)
                    self._deliver(Output(subscription, offset, frame.data[OUTPUT_HEADER.size :]))
                elif frame.type is aiohttp.WSMsgType.TEXT:
                    self._take(json.loads(frame.data))
                else:
                    self.revoked = frame.data == CLOSE_REVOKED
                    cause = (
                        "the token was revoked" if self.revoked else str(frame.extra or frame.data or cause)
                    )
                    break
        except Exception as error:  # whatever the daemon sent, its callers must get an answer
            cause = f"the host sent what this client cannot read: {error!r}"
        finally:
            self.alive = False
            for reply, _ in self._calls.values():
                if not reply.done():
                    reply.set_result(outcome_unknown(cause))
            for listener in (*self.streams.values(), *self.watchers):
                listener.lose(self)
            # `close` would wait for unsent bytes, which a dead peer never takes. A shutdown frees the sender.
            if raw_socket:
                with contextlib.suppress(OSError):
                    raw_socket.shutdown(SHUT_RDWR)
            await self._session.close()

    def _take(self, message: dict[str, Any]) -> None:
        if "method" in message:
            if kind := NOTIFICATIONS.get(message["method"]):
                self._deliver(msgspec.convert(message["params"], kind))
            return
        reply, on_result = self._calls.get(message["id"], (None, None))
        if reply is None or reply.done():
            return
        if "error" in message:
            reply.set_result(rpc_error(message["error"]))
            return
        if on_result:
            on_result(message["result"])
        reply.set_result(message["result"])

    def _deliver(self, notification: Any) -> None:
        if isinstance(notification, Changed):
            for watcher in self.watchers:
                watcher.take(notification)
        elif stream := self.streams.get(notification.subscription):
            stream.take(notification)
