"""Keeps a client's one connection, opens the next when it is needed, and owns the client's tasks."""

import asyncio
from collections.abc import Callable

from orca_client._connection import Connection
from orca_daemon.calling.autostart import ensure_daemon, revive_daemon
from orca_daemon.calling.target import Target, is_local, local_target
from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home


class Connector:
    def __init__(self, home: Home, find_named: Callable[[], Target | None], autostart: bool) -> None:
        self._home = home
        self._find_named = find_named
        self._autostart = self._may_revive = autostart
        self._connection: Connection | None = None
        self._opening: asyncio.Task[Connection] | None = None
        self.tasks = Tasks()  # `close` ends and joins them, those of feeds that were left open included
        self.closed = False
        self.is_local = False

    async def connection(self) -> Connection:
        """Return the open connection, or make one attempt at a new one. Concurrent callers share it."""
        if self.closed:
            raise client_closed()
        # While callers wait for an attempt, a newcomer must queue behind them, or input would be reordered.
        if self._opening is None and self._connection and self._connection.alive:
            return self._connection
        opening = self._opening = self._opening or self.tasks.start(self._open())
        await asyncio.wait([opening])
        if self._opening is opening:
            self._opening = None
        if opening.cancelled():
            raise client_closed()
        return opening.result()

    async def _open(self) -> Connection:
        if self._connection:
            await self._connection.close()
        self._connection = await Connection.open(await asyncio.to_thread(self._find))
        # A daemon that goes away later was stopped or is restarting, and is not ours to bring back.
        self._autostart = False
        return self._connection

    def _find(self) -> Target:
        named = self._find_named()
        self.is_local = is_local(self._home, named)
        if named is None and self._autostart:
            ensure_daemon(self._home)
        return named or local_target(self._home)

    async def revive(self) -> None:
        """Start the local daemon again if it has crashed."""
        if self._may_revive and not self.closed and await asyncio.to_thread(self._find_named) is None:
            await asyncio.to_thread(revive_daemon, self._home)

    async def close(self) -> None:
        self.closed = True
        if opening := self._opening:
            opening.cancel()
            await asyncio.wait([opening])
        if self._connection:
            await self._connection.close()
        self.tasks.cancel()
        await self.tasks.join()


def client_closed() -> OrcaError:
    return OrcaError("runtime_unavailable", "This client is closed. Make a new one.", reason="closed")
