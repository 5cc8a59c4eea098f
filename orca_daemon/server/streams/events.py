"""One connection's feed of `terminal.changed`."""

import asyncio

from orca_daemon.concurrency import Share
from orca_daemon.protocol.streams import Changed
from orca_daemon.protocol.withholding import for_scope
from orca_daemon.server.streams.sink import Sink

_COALESCE_SECONDS = 0.05
# Beyond this many unsent changes, a terminal that came and went unseen is not mentioned at all. That
# bounds the feed by the number of terminals.
_MAX_BACKLOG = 1024


class EventFeed:
    def __init__(self, sink: Sink, share: Share, scope: str) -> None:
        self._scope = scope
        self._sink = sink
        self._share = share
        self._pending: dict[str, Changed] = {}  # by handle, but see `note`
        self._wake = asyncio.Event()

    def note(self, change: Changed) -> None:
        """Replace the terminal's unsent change, if it has one."""
        key = change.terminal.handle
        if (earlier := self._pending.get(key)) and earlier.kind == "created":
            if change.kind == "updated":
                change = Changed("created", change.terminal)
            elif len(self._pending) > _MAX_BACKLOG:
                del self._pending[key]
                return
            else:
                key = f"{key} removed"  # the client hears of both
        self._pending[key] = change
        self._wake.set()

    async def stream(self) -> None:
        while await self._wake.wait():
            self._wake.clear()
            for key in list(self._pending):
                await self._sink.drained()
                await self._share.turn()
                if change := self._pending.pop(key, None):
                    await self._sink.notify("terminal.changed", for_scope(change, self._scope))
            await asyncio.sleep(_COALESCE_SECONDS)
