"""Who is connected with which token, so that a revocation or a stop can cut them off."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import NamedTuple

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import CLOSE_RESTARTING
from orca_daemon.server import limits


class Credential(NamedTuple):
    id: str  # `owner`, or a device's id
    scope: str


class Caller:
    """One WebSocket, or one POST under way."""

    def __init__(self, credential: Credential, deadline: asyncio.Timeout) -> None:
        self.credential = credential
        self.close_code: int | None = None
        self._deadline = deadline

    def cut(self, close_code: int) -> None:
        if self.close_code is None:
            self.close_code = close_code
            self._deadline.reschedule(0)


class Callers:
    def __init__(self) -> None:
        self._callers: dict[str, set[Caller]] = {}
        self._stopping = False

    @contextlib.asynccontextmanager
    async def admit(self, credential: Credential) -> AsyncIterator[Caller]:
        """Run the block until it ends or the caller is cut, which cancels it and sets `close_code`."""
        if self._stopping:
            raise OrcaError("runtime_unavailable", "The daemon is stopping. Try again once it is back.")
        callers = self._callers.setdefault(credential.id, set())
        if len(callers) >= limits.MAX_CONNECTIONS:
            raise OrcaError(
                "limit_exceeded",
                f"The limit is {limits.MAX_CONNECTIONS} connections with one token. Close some.",
            )
        caller = Caller(credential, deadline := asyncio.timeout(None))
        callers.add(caller)
        try:
            async with deadline:
                yield caller
        except TimeoutError:
            if caller.close_code is None:
                raise
        finally:
            callers.remove(caller)
            if not callers:
                del self._callers[credential.id]

    def cut(self, credential_id: str, close_code: int) -> None:
        for caller in self._callers.get(credential_id, ()):
            caller.cut(close_code)

    def stop(self) -> None:
        self._stopping = True
        for credential_id in self._callers:
            self.cut(credential_id, CLOSE_RESTARTING)
