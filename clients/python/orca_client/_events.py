"""The host's terminals as they come, change and go."""

from typing import Any

import msgspec

from orca_client._dialer import Dialer
from orca_client._feed import Feed
from orca_client._link import Link
from orca_daemon.protocol.streams import Changed
from orca_daemon.protocol.terminals import ListResult, Terminal


class AsyncEvents(Feed[Changed]):
    """Iterate it for changes. `terminals` is the list by handle, as of the last change handed out.

    Only the difference between that list and the host's is kept: one change a terminal at most, whether the
    consumer was slow or the link was down.
    """

    def __init__(self, dialer: Dialer) -> None:
        super().__init__(dialer)
        self.terminals: dict[str, Terminal] = {}
        self._changes: dict[str, Changed] = {}

    async def _subscribe(self, link: Link) -> None:
        def adopt(result: Any) -> None:
            listed = {terminal.handle: terminal for terminal in msgspec.convert(result, ListResult).terminals}
            self._link = link
            link.watchers.add(self)
            if not self._opened:
                self.terminals.update(listed)
            for handle, terminal in (self.terminals | listed).items():
                self.take(Changed("updated" if handle in listed else "removed", terminal))

        await link.call("events.subscribe", {}, adopt)

    async def _unsubscribe(self, link: Link) -> None:
        link.watchers.discard(self)

    def take(self, notification: Changed) -> None:
        terminal = notification.terminal
        known = self.terminals.get(terminal.handle)
        removed = notification.kind == "removed"
        if known == (None if removed else terminal):
            self._changes.pop(terminal.handle, None)
            return
        kind = "removed" if removed else "created" if known is None else "updated"
        self._changes[terminal.handle] = Changed(kind, terminal)
        self._stirred.set()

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
