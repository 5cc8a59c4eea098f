"""The methods that need a WebSocket: subscriptions and events."""

from orca_daemon.protocol import streams as wire
from orca_daemon.protocol.base import Params, Result
from orca_daemon.protocol.catalog import LOSSLESS_SCOPE, allows
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.notify import LookParams
from orca_daemon.protocol.terminals import ListResult
from orca_daemon.server.call import Call, Handler
from orca_daemon.server.methods.terminals import refresh_all
from orca_daemon.server.streams.session import Session


def _session(call: Call) -> Session:
    if call.session is None:
        raise OrcaError("unsupported", "Streams need the WebSocket: open GET /rpc instead of posting to it.")
    return call.session


async def _subscribe(call: Call, params: wire.SubscribeParams) -> wire.SubscribeResult:
    if params.lossless and not allows(call.scope, LOSSLESS_SCOPE):
        raise OrcaError(
            "forbidden", f"A lossless stream can pause the program, so it needs {LOSSLESS_SCOPE} scope."
        )
    result, start = await _session(call).subscribe(call.runtime.pool.find(params.terminal), params)
    call.after_reply.append(start)
    return result


async def _ack(call: Call, params: wire.AckParams) -> Result:
    if subscription := _session(call).find(params.subscription):
        subscription.acknowledge(params.offset)
    return Result()


async def _viewport(call: Call, params: wire.ViewportParams) -> Result:
    if subscription := _session(call).find(params.subscription):
        subscription.set_viewport((params.cols, params.rows))
    return Result()


async def _look(call: Call, params: LookParams) -> Result:
    audience, number = call.runtime.notifier.audience, params.subscription
    if (subscription := _session(call).find(number)) and params.looking:
        handle = subscription.terminal.record.handle
        audience.look(number, handle, call.credential_id, speaks_for_all=call.scope != "view")
    else:
        audience.leave(number)
    return Result()


async def _host_events(call: Call, params: Params) -> Result:
    _session(call).follow_host(call.runtime.watchers, is_owner=call.scope == "owner")
    return Result()


async def _unsubscribe(call: Call, params: wire.SubscriptionParams) -> Result:
    _session(call).unsubscribe(params.subscription)
    return Result()


async def _events(call: Call, params: Params) -> ListResult:
    session = _session(call)
    await refresh_all(call, list(call.runtime.pool))
    terminals = [terminal.describe() for terminal in call.runtime.pool]
    call.after_reply.append(session.follow_events(call.scope))
    return ListResult(terminals)


HANDLERS: dict[str, Handler] = {
    "terminal.subscribe": _subscribe,
    "terminal.ack": _ack,
    "terminal.viewport": _viewport,
    "terminal.look": _look,
    "terminal.unsubscribe": _unsubscribe,
    "events.subscribe": _events,
    "host.subscribe": _host_events,
}
