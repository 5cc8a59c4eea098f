"""The HTTP routes, and how an error becomes a response."""

import asyncio
import logging

import msgspec
from aiohttp import WSCloseCode, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from orca_daemon.protocol.devices import PairRequest
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.pairing_code import PairingCode
from orca_daemon.protocol.wire import CLOSE_REVOKED, MAX_MESSAGE_BYTES
from orca_daemon.server import envelope, gate, limits, relay, ui
from orca_daemon.server.call import Call
from orca_daemon.server.callers import Caller
from orca_daemon.server.channel import Channel
from orca_daemon.server.dispatch import answer, internal_error
from orca_daemon.server.peer import Peer
from orca_daemon.server.rpc import Connection
from orca_daemon.server.runtime import Runtime

MAX_PAIR_BYTES = 8192

RUNTIME = web.AppKey("runtime", Runtime)
_STATUSES = {
    "invalid_argument": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "limit_exceeded": 429,
    "internal_error": 500,
}
_PREFLIGHT = {"Access-Control-Allow-Headers": "Authorization, Content-Type", "Access-Control-Max-Age": "600"}

log = logging.getLogger(__name__)


class _Refusal(Exception):
    """An error whose HTTP status does not follow from its code."""

    def __init__(self, status: int, error: OrcaError) -> None:
        self.status = status
        self.error = error


def _json(body: bytes | None, status: int = 200) -> web.Response:
    if body is None:
        return web.Response(status=204)
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return web.Response(body=body, status=status, content_type="application/json", headers=headers)


def _error(error: OrcaError, status: int | None = None) -> web.Response:
    response = _json(envelope.error_reply(envelope.NULL, error), status or _STATUSES.get(error.code, 503))
    if response.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if "retryAfter" in error.data:
        response.headers["Retry-After"] = str(error.data["retryAfter"])
    return response


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    Peer.of(request).note_request()
    try:
        await gate.check_site(request.app[RUNTIME], request)
    except OrcaError as error:
        return _error(error)
    try:
        response = (
            web.Response(status=204, headers=_PREFLIGHT)
            if request.method == "OPTIONS"
            else await handler(request)
        )
    except OrcaError as error:
        response = _error(error)
    except _Refusal as refusal:
        response = _error(refusal.error, refusal.status)
    except (web.HTTPException, ConnectionError):
        raise
    except Exception:
        log.exception("A request failed")
        response = _error(internal_error())
    if "Origin" in request.headers and not response.prepared:
        response.headers.update({"Access-Control-Allow-Origin": request.headers["Origin"], "Vary": "Origin"})
    return response


async def _read_body(request: web.Request, limit: int, too_large: OrcaError) -> str:
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            while max(request.content_length or 0, len(body)) <= limit:
                if not (chunk := await request.content.readany()):
                    return body.decode("utf-8-sig")
                body += chunk
    except TimeoutError:
        late = f"The limit is {limits.BODY_SECONDS:g} seconds to send a request's body."
        raise _Refusal(408, OrcaError("limit_exceeded", late)) from None
    except (web.RequestPayloadError, HttpProcessingError):
        raise OrcaError("invalid_argument", "The request's body is not valid HTTP.") from None
    raise _Refusal(413, too_large)


async def _health(request: web.Request) -> web.Response:
    return _json(b'{"status":"ok"}')


async def _pair(request: web.Request) -> web.Response:
    runtime = request.app[RUNTIME]
    local = gate.is_local(request)
    too_large = OrcaError("limit_exceeded", f"The limit for a pairing request is {MAX_PAIR_BYTES} bytes.")
    try:
        body = await _read_body(request, MAX_PAIR_BYTES, too_large)
    except UnicodeDecodeError:
        body = ""
    with runtime.codes.attempt("local" if local else str(request.remote)):
        try:
            asked = msgspec.json.decode(body, type=PairRequest)
        except msgspec.DecodeError as error:
            raise OrcaError("invalid_argument", f'Send {{"code": ..., "name": ...}}: {error}.') from None
        code = asked.code.strip().rpartition("#code=")[2]
        secret = PairingCode.decode(code).secret if "." in code else code
        with runtime.codes.redeem(secret, local=local) as scope:
            name = asked.name or ("browser" if scope == "owner" else "device")
            return _json(envelope.encode(await runtime.devices.add(name, scope)))


def _cut_off(caller: Caller) -> OrcaError:
    if caller.close_code == CLOSE_REVOKED:
        return OrcaError("unauthorized", "The token has been revoked. Pair again with `orca pair`.")
    return OrcaError("outcome_unknown", "The daemon stopped during the call, which may have taken effect.")


async def _websocket(request: web.Request) -> web.StreamResponse:
    runtime = request.app[RUNTIME]
    credential = gate.authenticate(runtime, request)
    channel = Channel(request)
    if not channel.can_prepare(request):
        raise OrcaError("invalid_argument", "Open a WebSocket here, or POST a JSON-RPC call.")
    with Peer.of(request).busy(), runtime.callers.admit(credential) as caller:
        async with caller.until_cut():
            if name := request.match_info.get("environment"):
                await relay.connect(await relay.find(runtime.home, credential, name), caller, channel)
            else:
                await Connection(runtime, caller, channel).serve()
        if not channel.prepared:
            raise _cut_off(caller)
        await channel.close(code=caller.close_code or WSCloseCode.OK)
    return channel


async def _post(request: web.Request) -> web.StreamResponse:
    runtime = request.app[RUNTIME]
    credential = gate.authenticate(runtime, request)
    with Peer.of(request).busy(), runtime.callers.admit(credential) as caller:
        async with caller.until_cut():
            name = request.match_info.get("environment")
            environment = await relay.find(runtime.home, credential, name) if name else None
            try:
                message = envelope.parse(await _read_body(request, MAX_MESSAGE_BYTES, limits.too_large()))
            except UnicodeDecodeError:
                return _json(envelope.unparsable("the body is not UTF-8"))
            call = Call(runtime, *credential, caller.share, None, [])
            reply = await (relay.post(environment, message) if environment else answer(call, message))
            # aiohttp writes the response before this task next suspends, so before these take effect.
            call.replied()
            return _json(reply)
    raise _cut_off(caller)


def make_app(runtime: Runtime) -> web.Application:
    app = web.Application(middlewares=[_guard])
    app[RUNTIME] = runtime
    app.router.add_get("/health", _health)
    app.router.add_post("/pair", _pair)
    for path in ("/rpc", "/environments/{environment:[^/]+}/rpc"):
        app.router.add_get(path, _websocket, allow_head=False)
        app.router.add_post(path, _post)
    ui.add_routes(app)
    return app
