"""`status.get`, `rpc.discover`, `daemon.stop` and `shell.list`."""

import asyncio
import functools
import os
import socket
import sys

from msgspec import Raw

from orca_daemon.launch import list_shells
from orca_daemon.protocol.base import Params
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import ShellList, Status, StopParams, StopResult
from orca_daemon.protocol.versions import CAPABILITIES, PROTOCOL_VERSION, VERSION
from orca_daemon.screen import DEFAULT_ENGINE
from orca_daemon.server.call import Call, Handler
from orca_daemon.server.envelope import encode
from orca_daemon.server.openrpc import openrpc_document

_STOP_UNANSWERED_SECONDS = 1.0


async def status(call: Call, params: Params) -> Status:
    runtime = call.runtime
    warnings = [*runtime.warnings, *runtime.pool.warnings]
    try:
        await runtime.settings.load()
    except OrcaError as error:
        warnings.append(error.message)
    return Status(
        version=VERSION,
        protocol_version=PROTOCOL_VERSION,
        runtime_id=runtime.identity.runtime_id,
        host_platform=sys.platform,
        capabilities=list(CAPABILITIES),
        warnings=warnings,
        scope=call.scope,
        hostname=socket.gethostname(),
        pid=os.getpid(),
        running_terminals=runtime.pool.running_count,
        log_path=runtime.home.log_file,
        remote_url=str(runtime.addresses.pairing) if runtime.addresses.pairing else None,
        screen_engine=DEFAULT_ENGINE,
    )


@functools.cache
def _document() -> Raw:
    return Raw(encode(openrpc_document()))


async def discover(call: Call, params: Params) -> Raw:
    return _document()


async def stop(call: Call, params: StopParams) -> StopResult:
    pool, stopping = call.runtime.pool, call.runtime.stopping

    async def prepare() -> int:
        closed = await pool.close_all() if params.close_terminals else 0
        # The reply may never be written: the caller can leave, or have a long wait in the same batch.
        asyncio.get_running_loop().call_later(_STOP_UNANSWERED_SECONDS, stopping.set)
        return closed

    closed = await asyncio.shield(prepare())
    call.after_reply.append(stopping.set)
    if pool.survives:
        return StopResult(pool.running_count, closed)
    return StopResult(0, closed + pool.running_count)


async def shells(call: Call, params: Params) -> ShellList:
    settings = await call.runtime.settings.load()
    return await asyncio.to_thread(list_shells, call.runtime.host, settings.terminal.shell)


HANDLERS: dict[str, Handler] = {
    "status.get": status,
    "rpc.discover": discover,
    "daemon.stop": stop,
    "shell.list": shells,
}
