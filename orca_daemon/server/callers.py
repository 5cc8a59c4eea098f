"""Who is connected with which token, so that a revocation or a stop can cut them off."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Iterator
from typing import NamedTuple

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import CLOSE_RESTARTING, CLOSE_REVOKED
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
        self._callers: dict[str, set[Caller]] = {}
        # By device. One outlasts the device's connections, as does the work that they left in a thread.
        self._allowances: dict[str, Allowance] = {}
        self._left_behind: set[Tasks] = set()  # the calls of callers that have gone
        self._tasks = Tasks()
        self._stopping = False
        self._all_left = asyncio.Event()

    @contextlib.contextmanager
    def admit(self, credential: Credential) -> Iterator[Caller]:
        if self._stopping:
            raise OrcaError("runtime_unavailable", "The daemon is stopping. Try again once it is back.")
        callers = self._callers.setdefault(credential.id, set())
        most = limits.MAX_VIEW_CONNECTIONS if credential.scope == "view" else limits.MAX_CONNECTIONS
        if len(callers) >= most:
            raise limits.exceeded(f"{most} connections with one {credential.scope} token", "Close some.")
        # A device gains nothing by opening more connections. The owner's token is used by every local
        # program, so each of its connections counts as a caller of its own.
        if credential == OWNER:
            caller = Caller(credential, Allowance(credential.scope), crowded=False)
        else:
            if credential.id not in self._allowances:
                self._allowances[credential.id] = Allowance(credential.scope)
            crowded = len(callers) >= limits.FULL_SIZE_CONNECTIONS
            caller = Caller(credential, self._allowances[credential.id], crowded)
        callers.add(caller)
        try:
            yield caller
        finally:
            callers.remove(caller)
            if not callers:
                del self._callers[credential.id]
            if self._stopping and not self._callers:
                self._all_left.set()

    def adopt(self, calls: Tasks, on_ended: Callable[[], None]) -> None:
        """Own the calls of a caller that has gone. Those not cancelled yet get a few seconds to finish."""

        async def see_out() -> None:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(limits.NOTIFICATION_SECONDS):
                    await calls.join()
            await calls.close()
            self._left_behind.remove(calls)
            on_ended()

        self._left_behind.add(calls)
        self._tasks.start(see_out())

    def revoke(self, device_id: str) -> None:
        self._allowances.pop(device_id, None)
        for caller in self._callers.get(device_id, ()):
            caller.cut(CLOSE_REVOKED)

    async def stop(self) -> None:
        """Return once everyone has been told and their calls have ended, in a few seconds at most."""
        self._stopping = True
        for callers in self._callers.values():
            for caller in callers:
                caller.cut(CLOSE_RESTARTING)
        if self._callers:
            await self._all_left.wait()
        for calls in self._left_behind:
            calls.cancel()
        await self._tasks.join()
