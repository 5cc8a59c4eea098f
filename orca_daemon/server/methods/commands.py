"""`terminal.commands`."""

from orca_daemon.protocol.commands import CommandsParams, CommandsResult
from orca_daemon.server.call import Call, Handler


async def _commands(call: Call, params: CommandsParams) -> CommandsResult:
    terminal = call.runtime.pool.find(params.terminal)
    record, entries = terminal.record, terminal.commands.entries

    def describe() -> CommandsResult:
        first = 0 if params.limit is None else max(len(entries) - params.limit, 0)
        unmarked = f"This terminal's shell ({record.shell}) does not mark its commands, so none is recorded."
        return CommandsResult(
            commands=[entry.describe() for entry in entries[first:]],
            truncated=bool(entries) and entries[0].id > 1,
            limited=first > 0,
            warnings=[] if entries or record.command_marks else [unmarked],
        )

    return await call.share.run(describe)


HANDLERS: dict[str, Handler] = {"terminal.commands": _commands}
