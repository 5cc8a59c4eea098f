"""`status.get`, `rpc.discover`, `daemon.stop`, `shell.list` and `agent.list`."""

import asyncio
import functools
import os
import socket
import sys

from msgspec import Raw

from orca_daemon.launch import list_agents, list_shells
from orca_daemon.protocol.base import Params
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import AgentList, ShellList, Status, StopParams, StopResult
from orca_daemon.protocol.local.installation import check_installation
from orca_daemon.protocol.versions import CAPABILITIES, PROTOCOL_VERSION, VERSION
from orca_daemon.screen import DEFAULT_ENGINE
from orca_daemon.server.call import Call, Handler
from orca_daemon.server.envelope import encode
from orca_daemon.server.openrpc import openrpc_document
from orca_daemon.terminals.pool import Pool

_STOP_UNANSWERED_SECONDS = 1.0


def _name_terminals(pool: Pool, handles: list[str]) -> str:
    titles = {terminal.record.handle: terminal.record.title for terminal in pool}
    return ", ".join(f"{handle} ({titles[handle]})" if titles.get(handle) else handle for handle in handles)


def _survival_warnings(pool: Pool) -> list[str]:
    """On Windows every terminal ends with the daemon, which is no news."""
    if pool.survives and (handles := pool.backend.at_risk()):
        return [f"These terminals will end when the daemon stops: {_name_terminals(pool, handles)}."]
    return []


async def status(call: Call, params: Params) -> Status:
    runtime = call.runtime
    await runtime.pool.backend.repair()
    await runtime.pool.profiles.refresh()
    if logs := runtime.pool.store.logs:
        await call.share.run_in_thread(lambda: logs.check)
    warnings = [*runtime.warnings, *runtime.pool.warnings, *_survival_warnings(runtime.pool)]
    try:
        check_installation()
    except OrcaError as error:
        if not any(error.message in warning for warning in warnings):
            warnings.append(error.message)
    try:
        await runtime.follow_settings()
    except OrcaError as error:
        warnings.append(error.message)
    warnings += filter(None, [runtime.remote.failure])
    # A device learns nothing of the others.
    devices = runtime.devices.names.items()
    shown = {key: name for key, name in devices if call.scope == "owner" or key == call.credential_id}
    warnings += runtime.notifier.warnings(shown)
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
        await pool.backend.repair()
        # The reply may never be written: the caller can leave, or have a long wait in the same batch.
        asyncio.get_running_loop().call_later(_STOP_UNANSWERED_SECONDS, stopping.set)
        return closed

    closed = await call.runtime.tasks.complete(prepare())
    call.after_reply.append(stopping.set)
    ending = min(len(pool.backend.at_risk()), pool.running_count) if pool.survives else pool.running_count
    warnings = [*pool.backend.warnings, *_survival_warnings(pool)]
    return StopResult(pool.running_count - ending, closed + ending, warnings)


async def shells(call: Call, params: Params) -> ShellList:
    settings = await call.runtime.settings.load()
    return await asyncio.to_thread(list_shells, call.runtime.host, settings.terminal.shell)


async def agents(call: Call, params: Params) -> AgentList:
    profiles = call.runtime.pool.profiles
    await profiles.refresh()
    found = functools.partial(list_agents, call.runtime.host, profiles.current)
    return AgentList(await call.share.run_in_thread(lambda: found))


HANDLERS: dict[str, Handler] = {
    "status.get": status,
    "rpc.discover": discover,
    "daemon.stop": stop,
    "shell.list": shells,
    "agent.list": agents,
}
