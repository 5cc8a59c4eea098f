"""`/rpc` over a WebSocket: calls to this daemon, and input for its terminals."""

from orca_daemon.protocol.catalog import BINARY_INPUT_SCOPE, allows
from orca_daemon.server.call import Call
from orca_daemon.server.callers import Caller
from orca_daemon.server.calls import Calls
from orca_daemon.server.channel import Channel
from orca_daemon.server.runtime import Runtime
from orca_daemon.server.streams.session import Session


async def serve(runtime: Runtime, caller: Caller, channel: Channel) -> None:
    """Take the client's messages one at a time, which keeps its input in order, until it leaves."""
    session = Session(runtime.pool, channel, caller.share, runtime.notifier.audience)
    may_type = allows(caller.credential.scope, BINARY_INPUT_SCOPE)

    def new_call() -> Call:
        return Call(runtime, *caller.credential, caller.share, session, [])

    def send(reply: bytes | None, call: Call) -> None:
        channel.write_text(reply)
        call.replied()

    def type_at_once(frame: bytes) -> bool:
        return may_type and not calls.unstarted and session.try_input(frame) is None

    async with channel.opened():
        calls = Calls(caller.allowance, new_call, send, channel.outlet)
        try:
            while (taken := await channel.take(type_at_once)) is not None:
                if isinstance(taken, bytes):
                    if calls.unstarted:
                        await calls.started()
                    await session.binary_input(taken, may_type)
                else:
                    await calls.start(taken)
                del taken  # or an idle connection would keep its last message, of up to 4 MiB
            await calls.started()  # input sent just before the close still arrives
        finally:
            calls.close(runtime.callers, spare_changes=caller.close_code is None)
            await session.close()
