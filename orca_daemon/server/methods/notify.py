"""`push.*` and `notify.test`."""

from orca_daemon.protocol import notify as wire
from orca_daemon.protocol.base import Params
from orca_daemon.server.call import Call, Handler


async def _show(call: Call, params: Params) -> wire.PushState:
    return await call.runtime.notifier.pushes.state(call.credential_id)


async def _subscribe(call: Call, params: wire.PushSubscribeParams) -> wire.PushState:
    await call.runtime.settings.load()
    async with call.share.alone:  # looking a name up can hold a thread for seconds
        await call.runtime.notifier.pushes.subscribe(call.credential_id, params)
    return await _show(call, params)


async def _unsubscribe(call: Call, params: Params) -> wire.PushState:
    await call.runtime.notifier.pushes.unsubscribe(call.credential_id)
    return await _show(call, params)


async def _test(call: Call, params: Params) -> wire.NotifyTestResult:
    await call.runtime.settings.load()
    async with call.share.alone:
        return await call.runtime.notifier.test(call.credential_id, with_command=call.scope == "owner")


HANDLERS: dict[str, Handler] = {
    "push.show": _show,
    "push.subscribe": _subscribe,
    "push.unsubscribe": _unsubscribe,
    "notify.test": _test,
}
