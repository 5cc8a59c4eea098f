"""`terminal.search`."""

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.search import SearchParams, SearchResult
from orca_daemon.server.call import Call, Handler
from orca_daemon.terminals.search.search import search


async def _search(call: Call, params: SearchParams) -> SearchResult:
    pool = call.runtime.pool
    named = [pool.find(params.terminal)] if params.terminal else pool
    terminals = [terminal for terminal in named if params.project in (None, terminal.record.project)]
    if params.project and not terminals:
        call.runtime.projects.get(params.project)  # a misspelt name is not an empty project
        if params.terminal:
            raise OrcaError(
                "invalid_argument",
                f"{params.terminal[:80]!r} is not in the project {params.project!r}. Give only one of them.",
            )
    return await search(pool, [terminal.record.handle for terminal in terminals], params, call.share)


HANDLERS: dict[str, Handler] = {"terminal.search": _search}
