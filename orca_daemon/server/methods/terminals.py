"""The `terminal.*` methods that manage, type into and read a terminal."""

from msgspec.structs import replace

from orca_daemon.protocol import terminals as wire
from orca_daemon.protocol.catalog import LOSSLESS_SCOPE, allows
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.restart import RestartParams, RestartResult
from orca_daemon.server.call import Call, Handler
from orca_daemon.terminals import command_output, create, restart
from orca_daemon.terminals.input.ledger import mutation_of
from orca_daemon.terminals.terminal import Terminal


def describe_now(terminal: Terminal) -> wire.Terminal:
    terminal.refresh()
    return terminal.describe()


async def refresh_all(call: Call, terminals: list[Terminal]) -> None:
    call.runtime.pool.profiles.refresh_soon()
    for terminal in terminals:
        await call.share.run(terminal.refresh)


async def _create(call: Call, params: wire.CreateParams) -> wire.CreateResult:
    runtime = call.runtime
    settings = await runtime.settings.load()
    return await create.create(
        runtime.pool,
        params if params.caller or params.inherit_env else replace(params, caller=call.desktop),
        credential=call.credential_id,
        host=runtime.host,
        settings=settings.terminal,
        find_project=runtime.projects.get,
    )


async def _restart(call: Call, params: RestartParams) -> RestartResult:
    runtime = call.runtime
    settings = await runtime.settings.load()
    return await restart.restart(
        runtime.pool,
        replace(params, caller=params.caller or call.desktop),
        credential=call.credential_id,
        host=runtime.host,
        settings=settings.terminal,
        find_project=runtime.projects.get,
    )


async def _list(call: Call, params: wire.ListParams) -> wire.ListResult:
    terminals = [t for t in call.runtime.pool if params.project in (None, t.record.project)]
    if params.project and not terminals:
        call.runtime.projects.get(params.project)  # a misspelt name is not an empty project
    await refresh_all(call, terminals)
    return wire.ListResult([terminal.describe() for terminal in terminals if terminal.life.listed])


async def _show(call: Call, params: wire.TerminalParams) -> wire.ShowResult:
    terminal = call.runtime.pool.find(params.terminal)
    call.runtime.pool.profiles.refresh_soon()
    return wire.ShowResult(describe_now(terminal), terminal.output.ring.end, terminal.record.epoch)


async def _rename(call: Call, params: wire.RenameParams) -> wire.TerminalResult:
    terminal = call.runtime.pool.find(params.terminal)
    await terminal.rename(params.title)
    return wire.TerminalResult(describe_now(terminal))


async def _resize(call: Call, params: wire.ResizeParams) -> wire.TerminalResult:
    terminal = call.runtime.pool.find(params.terminal)
    terminal.resize(params.cols, params.rows)
    return wire.TerminalResult(describe_now(terminal))


async def _signal(call: Call, params: wire.SignalParams) -> wire.TerminalResult:
    terminal = call.runtime.pool.find(params.terminal)
    terminal.controls.pty.send_signal(params.signal)
    return wire.TerminalResult(describe_now(terminal))


async def _send(call: Call, params: wire.SendParams) -> wire.SendResult:
    terminal = call.runtime.pool.find(params.terminal)
    content = params.text, params.paste, params.keys, params.enter, params.interrupt
    mutation = mutation_of(call.credential_id, params.client_mutation_id, *content)
    if first := terminal.sends.find(mutation):
        return first
    if params.subscription is None:
        return await terminal.controls.sender.send(params, None, mutation, call.share)
    if call.session is None:
        raise OrcaError(
            "invalid_argument", "A subscription belongs to its WebSocket. Leave it out over HTTP."
        )
    subscription = call.session.find(params.subscription)
    if subscription and subscription.terminal is not terminal:
        raise OrcaError("invalid_argument", f"Subscription {params.subscription} is to another terminal.")
    return await terminal.controls.sender.send(
        params, subscription.typed if subscription else None, mutation, call.share
    )


async def _read(call: Call, params: wire.ReadParams) -> wire.ReadResult:
    terminal = call.runtime.pool.find(params.terminal)
    if not params.screen:
        if params.command is None:
            read = await terminal.text.read(call.share, params.cursor, params.limit)
        else:
            entry, epoch = terminal.commands.find(params.command), terminal.record.epoch
            read = await command_output.read(
                entry, terminal.output, terminal.text, call.share, epoch, params.cursor, params.limit
            )
        return wire.ReadResult(list(read.lines), read.next_cursor, read.truncated, read.limited)
    if params.command is not None:
        raise OrcaError(
            "invalid_argument", "A command's output is lines, not rows. Give screen or command, not both."
        )
    if params.cursor is not None:
        raise OrcaError(
            "invalid_argument", "A cursor counts lines, not rows. Give screen or cursor, not both."
        )
    rows, next_cursor = await terminal.output.screen.inspect(
        call.share, lambda screen: (screen.visible(), screen.read(None, 0).next_cursor), 0
    )
    count = len(rows) if params.limit is None else min(params.limit, len(rows))
    return wire.ReadResult(rows[len(rows) - count :], next_cursor, truncated=False, limited=count < len(rows))


async def _snapshot(call: Call, params: wire.SnapshotParams) -> wire.SnapshotResult:
    terminal = call.runtime.pool.find(params.terminal)
    ansi, at, cols, rows = await terminal.output.screen.snapshot(call.share, params.scrollback)
    return wire.SnapshotResult(ansi, at.offset, terminal.record.epoch, cols, rows)


async def _wait(call: Call, params: wire.WaitParams) -> wire.WaitResult:
    waits = call.runtime.pool.find(params.terminal).waits
    return await waits.wait(params, call.share, may_pause=allows(call.scope, LOSSLESS_SCOPE))


async def _run(call: Call, params: wire.RunParams) -> wire.RunResult:
    runner = call.runtime.pool.find(params.terminal).controls.runner
    mutation = mutation_of(call.credential_id, params.client_mutation_id, params.command)
    return await runner.run(params, mutation, call.share)


async def _close(call: Call, params: wire.TerminalParams) -> wire.TerminalResult:
    terminal = call.runtime.pool.find(params.terminal)
    terminal = await call.runtime.pool.close(terminal)
    return wire.TerminalResult(terminal.describe())


HANDLERS: dict[str, Handler] = {
    "terminal.create": _create,
    "terminal.restart": _restart,
    "terminal.list": _list,
    "terminal.show": _show,
    "terminal.rename": _rename,
    "terminal.resize": _resize,
    "terminal.signal": _signal,
    "terminal.send": _send,
    "terminal.read": _read,
    "terminal.snapshot": _snapshot,
    "terminal.wait": _wait,
    "terminal.run": _run,
    "terminal.close": _close,
}
