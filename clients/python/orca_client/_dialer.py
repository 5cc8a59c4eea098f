"""Keeps a client's one link, and opens the next when it is needed."""

import asyncio
from collections.abc import Callable

from orca_client._autostart import ensure_daemon
from orca_client._link import Link
from orca_client._target import Target, is_local, local_target
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home


class Dialer:
    def __init__(self, home: Home, find_named: Callable[[], Target | None], autostart: bool) -> None:
        self._home = home
        self._find_named = find_named
        self._autostart = autostart
        self._link: Link | None = None
        self._opening: asyncio.Task[Link | OrcaError] | None = None
        self.closed = False
        self.is_local = False

    async def link(self) -> Link:
        """Make at most one attempt, which every caller of the moment shares."""
        if self.closed:
            raise client_closed()
        # While callers wait for an attempt, a newcomer must queue behind them, or input would be reordered.
        if self._opening is None and self._link and self._link.alive:
            return self._link
        opening = self._opening = self._opening or asyncio.create_task(self._open())
        await asyncio.wait([opening])
        if self._opening is opening:
            self._opening = None
        outcome = client_closed() if opening.cancelled() else opening.result()
        if isinstance(outcome, OrcaError):
            raise outcome
        return outcome

    async def _open(self) -> Link | OrcaError:
        if self._link:
            await self._link.close()
        try:
            self._link = await Link.open(await asyncio.to_thread(self._find))
        except OrcaError as error:
            return error
        # A daemon that goes away later was stopped or is restarting, and is not ours to bring back.
        self._autostart = False
        return self._link

    def _find(self) -> Target:
        named = self._find_named()
        self.is_local = is_local(self._home, named)
        if named is None and self._autostart:
            ensure_daemon(self._home)
        return named or local_target(self._home)

    async def close(self) -> None:
        self.closed = True
        if opening := self._opening:
            opening.cancel()
            await asyncio.wait([opening])
        if self._link:
            await self._link.close()


def client_closed() -> OrcaError:
    return OrcaError("runtime_unavailable", "This client is closed. Make a new one.")
