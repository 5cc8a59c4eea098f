"""The relay's connections to a saved environment."""

import asyncio
import contextlib
import io
import socket
from collections.abc import Iterator
from typing import Any

import aiohttp
import msgspec

from orca_daemon.calling.failures import not_connected
from orca_daemon.calling.pinning import pinned_context
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.environments import SavedEnvironment
from orca_daemon.protocol.local.keepalive import keep_alive
from orca_daemon.server import limits

_ASK_STATUS = '{"jsonrpc":"2.0","id":0,"method":"status.get"}'
_FAILURES = (aiohttp.ClientError, OSError)  # TimeoutError is an OSError


class _Status(msgspec.Struct):
    capabilities: list[str] = []


class _StatusReply(msgspec.Struct):
    result: _Status = msgspec.field(default_factory=_Status)


def _open_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    connection = socket.socket(*address[:3])
    keep_alive(connection)
    return connection


class Upstream:
    def __init__(self, environment: SavedEnvironment) -> None:
        self.name = environment.name
        self._url = f"{environment.url.rstrip('/')}/rpc"
        pin = environment.fingerprint
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                ssl=pinned_context(pin) if pin else True, socket_factory=_open_socket
            ),
            headers={"Authorization": f"Bearer {environment.token}"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None, connect=limits.CONNECT_SECONDS),
        )

    async def aclose(self) -> None:
        await self._session.close()

    def dropped(self) -> OrcaError:
        return OrcaError(
            "outcome_unknown",
            f"The connection to environment {self.name!r} dropped after the request left. It may have taken "
            "effect, so check before you repeat it.",
        )

    def _unavailable(self, error: Exception) -> OrcaError:
        if isinstance(error, aiohttp.ClientResponseError):
            if error.status == 401:
                return OrcaError(
                    "unauthorized", f"Environment {self.name!r} has revoked this machine's token. Pair again."
                )
            error = ConnectionError(f"it answered HTTP {error.status}")
        return not_connected(f"{self._url} (environment {self.name!r})", error)

    @contextlib.contextmanager
    def _nothing_sent(self) -> Iterator[None]:
        try:
            yield
        except (*_FAILURES, msgspec.DecodeError) as error:
            raise self._unavailable(error) from None

    async def connect(self) -> tuple[Any, list[str]]:
        """Return a WebSocket, and the capabilities of the very host that is at its other end."""
        # The far host pings, so silence means a dead link. A heartbeat of our own would misfire whenever
        # back-pressure keeps us from reading its pong.
        timeout = aiohttp.ClientWSTimeout(
            ws_receive=limits.PING_SECONDS * limits.MISSED_PINGS, ws_close=limits.CLOSE_SECONDS
        )
        with self._nothing_sent():
            async with asyncio.timeout(limits.CONNECT_SECONDS):
                link = await self._session.ws_connect(self._url, max_msg_size=0, timeout=timeout)
                await link.send_str(_ASK_STATUS)
                reply = await link.receive()
            if reply.type is not aiohttp.WSMsgType.TEXT:
                raise ConnectionError("it closed the connection")
            return link, msgspec.json.decode(reply.data, type=_StatusReply).result.capabilities

    async def capabilities(self) -> list[str]:
        with self._nothing_sent():
            async with asyncio.timeout(limits.CONNECT_SECONDS):
                reply = await self._post(_ASK_STATUS.encode())
            return msgspec.json.decode(reply, type=_StatusReply).result.capabilities

    async def post(self, body: bytes, seconds: float) -> bytes:
        """`seconds` is for what keepalive cannot tell: a host that hangs, or vanishes behind a tunnel."""
        try:
            async with asyncio.timeout(limits.CONNECT_SECONDS + seconds):
                return await self._post(body)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise self._unavailable(error) from None
        except _FAILURES as error:
            # A 4xx is a refusal at the door; a proxy's 5xx may come after the call was made.
            if isinstance(error, aiohttp.ClientResponseError) and 400 <= error.status < 500:
                raise self._unavailable(error) from None
            raise self.dropped() from None

    async def _post(self, body: bytes) -> bytes:
        headers = {"Content-Type": "application/json"}
        async with self._session.post(
            self._url, data=io.BytesIO(body), headers=headers, allow_redirects=False, raise_for_status=True
        ) as response:
            return await response.read()
