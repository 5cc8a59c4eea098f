"""Who is connected with which token, so that a revocation or a stop can cut them off."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import NamedTuple

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import CLOSE_RESTARTING
from orca_daemon.server import limits
from orca_daemon.server.allowance import Allowance


class Credential(NamedTuple):
    id: str  # `owner`, or a device's id
    scope: str


OWNER = Credential("owner", "owner")


class Caller:
    """One WebSocket, or one POST under way."""

    def __init__(self, credential: Credential, allowance: Allowance, crowded: bool) -> None:
        self.credential = credential
        self.allowance = allowance
        self.share = allowance.share
        self.crowded = crowded  # its device already has many connections
        self.close_code: int | None = None
        self._deadline: asyncio.Timeout | None = None

    @contextlib.asynccontextmanager
    async def until_cut(self) -> AsyncIterator[None]:
        """Run the block until it ends, or until `cut` cancels it and sets `close_code`."""
        try:
            async with asyncio.timeout(None) as self._deadline:
                yield
        except TimeoutError:
            if self.close_code is None:
                raise
        finally:
            self._deadline = None

    def cut(self, close_code: int) -> None:
        if self._deadline and self.close_code is None:
            self.close_code = close_code
            self._deadline.reschedule(0)


class Callers:
    def __init__(self) -> None:
        self.tasks = Tasks()  # they wait for the calls of callers that have left
        self._callers: dict[str, set[Caller]] = {}
        self._stopping = False
        self._all_left = asyncio.Event()

    @contextlib.contextmanager
    def admit(self, credential: Credential) -> Iterator[Caller]:
        if self._stopping:
            raise OrcaError("runtime_unavailable", "The daemon is stopping. Try again once it is back.")
        callers = self._callers.setdefault(credential.id, set())
        if len(callers) >= limits.MAX_CONNECTIONS:
            raise OrcaError(
                "limit_exceeded",
                f"The limit is {limits.MAX_CONNECTIONS} connections with one token. Close some.",
            )
        # A device gains nothing by opening more connections. The owner's token is used by every local
        # program, so each of its connections counts as a caller of its own.
        siblings = set() if credential == OWNER else callers
        allowance = next(iter(siblings)).allowance if siblings else Allowance(credential.scope)
        callers.add(caller := Caller(credential, allowance, len(siblings) >= limits.FULL_SIZE_CONNECTIONS))
        try:
            yield caller
        finally:
            callers.remove(caller)
            if not callers:
                del self._callers[credential.id]
            if self._stopping and not self._callers:
                self._all_left.set()

    def cut(self, credential_id: str, close_code: int) -> None:
        for caller in self._callers.get(credential_id, ()):
            caller.cut(close_code)

    async def stop(self) -> None:
        """Return once everyone has been told and their calls have ended, in a few seconds at most."""
        self._stopping = True
        for credential_id in self._callers:
            self.cut(credential_id, CLOSE_RESTARTING)
        if self._callers:
            await self._all_left.wait()
        await asyncio.sleep(0)  # a task that is cancelled before it starts would not clean up
        self.tasks.cancel()
        await self.tasks.join()
