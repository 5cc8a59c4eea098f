"""From a checked request to its handler and back, through jsonrpcserver."""

import inspect
import logging
from typing import Any

import msgspec
from jsonrpcserver import JsonRpcError, Result, Success
from jsonrpcserver.async_dispatcher import dispatch_request
from jsonrpcserver.codes import ERROR_METHOD_NOT_FOUND
from jsonrpcserver.dispatcher import to_response
from jsonrpcserver.request import Request as Dispatched
from jsonrpcserver.response import to_serializable_one
from msgspec import Raw

from orca_daemon.protocol.catalog import METHODS, allows
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.withholding import for_scope
from orca_daemon.server.call import Call, Handler
from orca_daemon.server.envelope import Request, encode, error_object
from orca_daemon.server.failures import outside_cause
from orca_daemon.server.methods import (
    commands,
    devices,
    host,
    notify,
    programs,
    projects,
    search,
    settings,
    streams,
    terminals,
)

log = logging.getLogger(__name__)

HANDLERS: dict[str, Handler] = {
    name: handler
    for family in (commands, devices, host, notify, programs, projects, search, settings, streams, terminals)
    for name, handler in family.HANDLERS.items()
}


def internal_error() -> OrcaError:
    return OrcaError("internal_error", "Internal error. The daemon's log has the details; see `orca status`.")


def _method(name: str, handler: Handler) -> Any:
    needed = METHODS[name].scope
    decode = msgspec.json.Decoder(METHODS[name].params).decode

    def check(scope: str, params: Raw) -> object:
        if not allows(scope, needed):
            raise OrcaError("forbidden", f"{name} needs the {needed} scope, and this token has {scope}.")
        try:
            return decode(params or b"{}")
        except msgspec.DecodeError as error:
            problem = str(error)[:300].replace("`$.", "`")
        text = bytes(params)
        if text.startswith(b"["):
            if not text[1:-1].strip():  # what many libraries send for no parameters
                return check(scope, Raw())
            problem = "parameters go by name, in an object, not by position"
        raise OrcaError("invalid_argument", f"Invalid params for {name}: {problem}.")

    async def method(call: Call, params: Raw) -> Result:
        # No exception may reach jsonrpcserver, which would put its text in the reply.
        try:
            return Success(Raw(encode(for_scope(await handler(call, check(call.scope, params)), call.scope))))
        except OrcaError as error:
            raise JsonRpcError(**error_object(error)) from None
        except Exception as error:
            if cause := outside_cause(error):
                raise JsonRpcError(**error_object(cause)) from None
            log.exception("%s failed", name)
            raise JsonRpcError(**error_object(internal_error())) from None

    # jsonrpcserver would otherwise work the signature out anew for every call.
    method.__dict__["__signature__"] = inspect.signature(method)
    return method


_METHODS = {name: _method(name, handler) for name, handler in HANDLERS.items()}


async def answer(call: Call, request: Request) -> bytes | None:
    """Run the request's handler, and return its reply. A notification has none."""
    # The public `async_dispatch` would start the handler in a task of its own, behind input that came later.
    outcome = await dispatch_request(_METHODS, call, Dispatched(request.method, [request.params], request.id))
    if not request.id:
        return None
    reply: Any = to_serializable_one(to_response(*outcome))
    if "error" in reply and reply["error"]["code"] == ERROR_METHOD_NOT_FOUND:
        unknown = OrcaError("unsupported", f"Method not found: {request.method[:80]!r}. See rpc.discover.")
        reply["error"] = error_object(unknown, ERROR_METHOD_NOT_FOUND)
    return encode(reply)
