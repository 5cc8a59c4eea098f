"""`/rpc`: calls to this daemon, over a WebSocket or one POST."""

import asyncio
import contextlib

from orca_daemon.protocol.catalog import BINARY_INPUT_SCOPE, METHODS, allows
from orca_daemon.server import limits
from orca_daemon.server.call import Call
from orca_daemon.server.callers import Caller
from orca_daemon.server.channel import Channel
from orca_daemon.server.dispatch import answer
from orca_daemon.server.envelope import Message, Request, parse
from orca_daemon.server.runtime import Runtime
from orca_daemon.terminals.session import Session


def refuse_past_limit(message: Message, pending: int) -> None:
    # An ack never waits, and losing one would stall a stream.
    waiting = [request for request in message.requests if request.method != "terminal.ack"]
    for request in waiting[max(limits.MAX_PENDING_CALLS - pending, 0) :]:
        message.refuse(request, limits.too_many_pending())


def _is_unanswered_change(request: Request) -> bool:
    """The sender of a notification has nothing to stay for, so its leaving does not call the change off."""
    return not request.id and request.method in METHODS and METHODS[request.method].scope != "view"


class Connection:
    def __init__(self, runtime: Runtime, caller: Caller, channel: Channel) -> None:
        self._runtime = runtime
        self._caller = caller
        self._channel = channel
        self._session = Session(runtime.pool, channel)
        self._tasks: dict[asyncio.Task[None], bool] = {}  # and whether each may outlast the connection
        self._pending = 0

    async def serve(self) -> None:
        may_type = allows(self._caller.credential.scope, BINARY_INPUT_SCOPE)
        try:
            async with self._channel.opened(self._caller):
                while (data := await self._channel.take()) is not None:
                    if isinstance(data, str):
                        await self._start(parse(data))
                    else:
                        await self._session.binary_input(data, may_type)
        finally:
            for task, lasting in self._tasks.items():
                if lasting and self._caller.close_code is None:
                    task.get_loop().call_later(limits.NOTIFICATION_SECONDS, task.cancel)
                else:
                    task.cancel()
            self._session.close()

    async def _start(self, message: Message) -> None:
        """Return once every handler has run to its first suspension, which keeps input in order."""
        refuse_past_limit(message, self._pending)
        self._pending += len(message.requests)
        task = asyncio.create_task(self._answer(message))
        self._tasks[task] = all(map(_is_unanswered_change, message.requests))
        task.add_done_callback(self._tasks.pop)
        await asyncio.sleep(0)
        if message.batch:
            await asyncio.sleep(0)

    async def _answer(self, message: Message) -> None:
        call = Call(self._runtime, *self._caller.credential, self._caller.share, self._session, [])
        try:
            reply = await answer(call, message)
        finally:
            self._pending -= len(message.requests)
        with contextlib.suppress(ConnectionError):
            await self._channel.reply(reply)
        call.replied()
