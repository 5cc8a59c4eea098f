"""The HTTP routes, and how an error becomes a response."""

import contextlib
import logging
from collections.abc import Iterator

import msgspec
from aiohttp import WSCloseCode, web
from aiohttp.typedefs import Handler

from orca_daemon.protocol.devices import PairRequest
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.pairing_code import secret_of
from orca_daemon.protocol.wire import AUTHORITY_PATH, CLOSE_REVOKED
from orca_daemon.server import envelope, gate, post, relay, rpc, ui
from orca_daemon.server.bodies import HttpRefusal, json_response, read_body
from orca_daemon.server.callers import Caller
from orca_daemon.server.channel import Channel
from orca_daemon.server.dispatch import internal_error
from orca_daemon.server.peer import Peer
from orca_daemon.server.runtime import Runtime

MAX_PAIR_BYTES = 8192

RUNTIME = web.AppKey("runtime", Runtime)
_ORIGIN = web.RequestKey("origin", str)  # set once the request has passed the check of its site
_STATUSES = {
    "invalid_argument": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "limit_exceeded": 429,
    "internal_error": 500,
}
_PREFLIGHT = {"Access-Control-Allow-Headers": "Authorization, Content-Type", "Access-Control-Max-Age": "600"}

log = logging.getLogger(__name__)


def _error(error: OrcaError, status: int | None = None) -> web.Response:
    response = json_response(
        envelope.error_reply(envelope.NULL, error), status or _STATUSES.get(error.code, 503)
    )
    if response.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if "retryAfter" in error.data:
        response.headers["Retry-After"] = str(error.data["retryAfter"])
    return response


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    peer = Peer.of(request)
    peer.note_request()
    await peer.listener.requests.step()
    try:
        await gate.check_site(request.app[RUNTIME], request)
    except OrcaError as error:
        return _error(error)
    request[_ORIGIN] = request.headers.get("Origin", "")
    try:
        response = (
            web.Response(status=204, headers=_PREFLIGHT)
            if request.method == "OPTIONS"
            else await handler(request)
        )
    except OrcaError as error:
        response = _error(error)
    except HttpRefusal as refusal:
        response = _error(refusal.error, refusal.status)
    except (web.HTTPException, ConnectionError):
        raise
    except Exception:
        log.exception("A request failed")
        response = _error(internal_error())
    return response


async def _allow_origin(request: web.Request, response: web.StreamResponse) -> None:
    if origin := request.get(_ORIGIN):
        response.headers.update({"Access-Control-Allow-Origin": origin, "Vary": "Origin"})


async def _health(request: web.Request) -> web.Response:
    return json_response(b'{"status":"ok"}')


async def _authority(request: web.Request) -> web.Response:
    tls = request.app[RUNTIME].remote.tls
    if not (tls and tls.authority):
        raise web.HTTPNotFound(text="This daemon has no authority to install. `orca pair` says why.")
    return web.Response(body=tls.authority, content_type="application/x-x509-ca-cert")


async def _pair(request: web.Request) -> web.Response:
    runtime = request.app[RUNTIME]
    local = gate.is_local(request)
    too_large = OrcaError("limit_exceeded", f"The limit for a pairing request is {MAX_PAIR_BYTES} bytes.")
    body = await read_body(request, MAX_PAIR_BYTES, too_large)
    with runtime.codes.attempt("local" if local else str(request.remote)):
        try:
            asked = msgspec.json.decode(body, type=PairRequest)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise OrcaError("invalid_argument", f'Send {{"code": ..., "name": ...}}: {error}.') from None
        with runtime.codes.redeem(secret_of(asked.code), local=local) as grant:
            name = grant.name or asked.name or ("browser" if grant.scope == "owner" else "device")
            return json_response(envelope.encode(await runtime.devices.add(name, grant.scope)))


def _cut_off(caller: Caller) -> OrcaError:
    if caller.close_code == CLOSE_REVOKED:
        return OrcaError("unauthorized", "The token has been revoked. Pair again with `orca pair`.")
    return OrcaError("outcome_unknown", "The daemon stopped during the call, which may have taken effect.")


@contextlib.contextmanager
def _admitted(request: web.Request) -> Iterator[Caller]:
    runtime, peer = request.app[RUNTIME], Peer.of(request)
    with runtime.callers.admit(gate.authenticate(runtime, request)) as caller, peer.busy():
        if caller.crowded:
            peer.shrink_buffers()
        yield caller


async def _websocket(request: web.Request) -> web.StreamResponse:
    runtime = request.app[RUNTIME]
    with _admitted(request) as caller:
        channel = Channel(request, caller)
        if not channel.can_prepare(request):
            raise OrcaError("invalid_argument", "Open a WebSocket here, or POST a JSON-RPC call.")
        async with caller.until_cut():
            if name := request.match_info.get("environment"):
                await relay.connect(await relay.find(runtime.home, caller.credential, name), caller, channel)
            else:
                await rpc.serve(runtime, caller, channel)
        if not channel.prepared:
            raise _cut_off(caller)
        await channel.close(code=caller.close_code or WSCloseCode.OK)
    return channel


async def _post(request: web.Request) -> web.StreamResponse:
    runtime = request.app[RUNTIME]
    with _admitted(request) as caller:
        async with caller.until_cut():
            name = request.match_info.get("environment")
            environment = await relay.find(runtime.home, caller.credential, name) if name else None
            return await post.serve(runtime, caller, request, environment)
    raise _cut_off(caller)


def make_app(runtime: Runtime) -> web.Application:
    app = web.Application(middlewares=[_guard])
    app[RUNTIME] = runtime
    app.on_response_prepare.append(_allow_origin)
    app.router.add_get("/health", _health)
    app.router.add_get(AUTHORITY_PATH, _authority)
    app.router.add_post("/pair", _pair)
    for path in ("/rpc", "/environments/{environment:[^/]+}/rpc"):
        app.router.add_get(path, _websocket, allow_head=False)
        app.router.add_post(path, _post)
    ui.add_routes(app)
    return app
