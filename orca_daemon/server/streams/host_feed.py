"""One connection's feed of `host.changed`."""

import asyncio

from orca_daemon.protocol.streams import HostChanged
from orca_daemon.server.streams.sink import Sink

_COALESCE_SECONDS = 0.05
_OWNER_TOPICS = ("devices", "environments")


class HostFeed:
    def __init__(self, sink: Sink, *, is_owner: bool) -> None:
        self._sink = sink
        self._hidden = () if is_owner else _OWNER_TOPICS
        self._pending: set[str] = set()
        self._wake = asyncio.Event()

    def note(self, topic: str) -> None:
        if topic not in self._hidden:
            self._pending.add(topic)
            self._wake.set()

    async def stream(self) -> None:
        while await self._wake.wait():
            self._wake.clear()
            while self._pending:
                await self._sink.notify("host.changed", HostChanged(self._pending.pop()))
            await asyncio.sleep(_COALESCE_SECONDS)
