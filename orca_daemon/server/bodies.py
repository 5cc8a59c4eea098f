"""The JSON bodies of HTTP requests and responses."""

import asyncio
import codecs

from aiohttp import web
from aiohttp.http import HttpProcessingError

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.server import limits
from orca_daemon.server.outlet import TLS_PIECE_BYTES

_HEADERS = {
    "Content-Type": "application/json",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


class HttpRefusal(Exception):
    """An error whose HTTP status does not follow from its code."""

    def __init__(self, status: int, error: OrcaError) -> None:
        self.status = status
        self.error = error


async def read_body(request: web.Request, limit: int, too_large: OrcaError) -> bytes:
    """Return the body, without a byte order mark."""
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            while max(request.content_length or 0, len(body)) <= limit:
                if not (chunk := await request.content.readany()):
                    return bytes(body).removeprefix(codecs.BOM_UTF8)
                body += chunk
    except TimeoutError:
        late = f"The limit is {limits.BODY_SECONDS:g} seconds to send a request's body."
        raise HttpRefusal(408, OrcaError("limit_exceeded", late)) from None
    except (web.RequestPayloadError, HttpProcessingError):
        raise OrcaError("invalid_argument", "The request's body is not valid HTTP.") from None
    raise HttpRefusal(413, too_large)


def json_response(body: bytes | None, status: int = 200) -> web.Response:
    if body is None:
        return web.Response(status=204)
    return web.Response(body=body, status=status, headers=_HEADERS)


async def write_json(request: web.Request, body: bytes | None) -> web.StreamResponse:
    """Like `json_response`, but a long body has been sent by the time this returns."""
    if body is None or len(body) <= TLS_PIECE_BYTES:
        return json_response(body)
    response = web.StreamResponse(headers=_HEADERS)
    response.content_length = len(body)
    transport = request.transport
    try:
        await response.prepare(request)
        for start in range(0, len(body), TLS_PIECE_BYTES):
            async with asyncio.timeout(limits.IDLE_SECONDS):
                await response.write(body[start : start + TLS_PIECE_BYTES])
    except BaseException as error:
        if transport:
            transport.abort()  # no other response can follow half of this one
        if not isinstance(error, TimeoutError):
            raise
    return response
