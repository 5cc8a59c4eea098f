"""`/rpc` over a POST: reading one message, and sending its reply."""

import asyncio
import contextlib

from aiohttp import web

from orca_daemon.protocol.local.environments import SavedEnvironment
from orca_daemon.protocol.wire import MAX_MESSAGE_BYTES
from orca_daemon.server import envelope, limits, relay
from orca_daemon.server.allowance import Allowance
from orca_daemon.server.bodies import json_response, read_body, write_json
from orca_daemon.server.call import Call
from orca_daemon.server.callers import Caller
from orca_daemon.server.calls import Calls
from orca_daemon.server.envelope import Message
from orca_daemon.server.runtime import Runtime


async def serve(
    runtime: Runtime, caller: Caller, request: web.Request, environment: SavedEnvironment | None
) -> web.StreamResponse:
    allowance = caller.allowance
    try:
        message = await _read(request, allowance)
    except UnicodeDecodeError:
        return json_response(envelope.unparsable("the body is not UTF-8"))
    if environment:
        return json_response(await relay.post(environment, message))

    call = Call(runtime, *caller.credential, caller.share, None, [])
    reply: asyncio.Future[bytes | None] = asyncio.get_running_loop().create_future()
    unsent = 0

    def send(text: bytes | None, _: Call) -> None:
        nonlocal unsent
        if not reply.cancelled():
            reply.set_result(text)
            unsent = len(text or b"")
            allowance.count_output(unsent=unsent)  # now, before the caller's next call can start

    calls = Calls(allowance, lambda: call, send)
    try:
        await calls.start(message)
        del message
        response = await write_json(request, await reply)
    finally:
        reply.cancel()
        allowance.count_output(unsent=-unsent)
        calls.close(runtime.callers)
    # aiohttp writes a short response before this task next suspends, so before these take effect.
    call.replied()
    return response


async def _read(request: web.Request, allowance: Allowance) -> Message:
    size = request.content_length
    # A body that is too large is refused unread.
    needs_buffer = size is None or limits.SMALL_INPUT_BYTES < size <= MAX_MESSAGE_BYTES
    async with allowance.buffer_for_post() if needs_buffer else contextlib.nullcontext():
        body = await read_body(request, MAX_MESSAGE_BYTES, limits.too_large())
        await allowance.pace.step()
        await allowance.room()
        return await allowance.share.run(lambda: envelope.parse(body))
