"""The daemon's terminals as they come, change and go."""

from typing import Any

import msgspec

from orca_client._connection import Connection
from orca_client._connector import Connector
from orca_client._feed import Feed
from orca_client._feed_state import State
from orca_daemon.protocol.streams import Changed
from orca_daemon.protocol.terminals import ListResult, Terminal


class AsyncEvents(Feed[Changed]):
    """Iterate it for changes. `terminals` is the list by handle, as of the last change handed out.

    Only the difference between that list and the daemon's is kept: one change a terminal at most, whether the
    consumer was slow or the connection was down.
    """

    def __init__(self, connector: Connector) -> None:
        super().__init__(connector)
        self.terminals: dict[str, Terminal] = {}
        self._changes: dict[str, Changed] = {}

    async def _subscribe(self, connection: Connection) -> None:
        def adopt(result: Any) -> None:
            listed = {terminal.handle: terminal for terminal in msgspec.convert(result, ListResult).terminals}
            if self._state is State.OPENING:
                self.terminals.update(listed)
            self._granted(connection)
            connection.watchers.add(self)
            for handle, terminal in (self.terminals | listed).items():
                self.take(Changed("updated" if handle in listed else "removed", terminal))

        await connection.call("events.subscribe", {}, adopt)

    async def _unsubscribe(self, connection: Connection) -> None:
        connection.watchers.discard(self)

    def take(self, notification: Changed) -> None:
        terminal = notification.terminal
        known = self.terminals.get(terminal.handle)
        removed = notification.kind == "removed"
        if known == (None if removed else terminal):
            self._changes.pop(terminal.handle, None)
            return
        kind = "removed" if removed else "created" if known is None else "updated"
        self._changes[terminal.handle] = Changed(kind, terminal)
        self._news.set()

    async def _pop(self) -> Changed | None:
        if not self._changes:
            return None
        handle = next(iter(self._changes))
        change = self._changes.pop(handle)
        if change.kind == "removed":
            del self.terminals[handle]
        else:
            self.terminals[handle] = change.terminal
        return change
