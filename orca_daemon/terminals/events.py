"""One connection's feed of `terminal.changed`."""

import asyncio

from orca_daemon.protocol import terminals as wire
from orca_daemon.protocol.streams import Changed
from orca_daemon.terminals.subscription import Sink
from orca_daemon.terminals.terminal import Terminal

_COALESCE_SECONDS = 0.05
# Beyond this many unsent changes, a terminal that came and went unseen is not mentioned at all. That
# bounds the feed by the number of terminals.
_MAX_BACKLOG = 1024


class EventFeed:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._pending: dict[tuple[str, str], wire.Terminal] = {}
        self._wake = asyncio.Event()

    def note(self, kind: str, terminal: Terminal) -> None:
        handle = terminal.record.handle
        unannounced = (handle, "created") in self._pending
        if kind == "removed":
            self._pending.pop((handle, "updated"), None)
            if unannounced and len(self._pending) > _MAX_BACKLOG:
                del self._pending[handle, "created"]
                return
        self._pending[handle, "created" if unannounced and kind == "updated" else kind] = terminal.describe()
        self._wake.set()

    async def stream(self) -> None:
        while await self._wake.wait():
            self._wake.clear()
            for key in list(self._pending):
                if terminal := self._pending.pop(key, None):
                    await self._sink.notify("terminal.changed", Changed(key[1], terminal))
            await asyncio.sleep(_COALESCE_SECONDS)
