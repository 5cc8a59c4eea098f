"""What streams and events share: an iterator that subscribes again whenever its link ends.

It does so only when the consumer has taken all that had arrived. So the place to resume from is simply the
last thing handed out, and however often the link drops, a slow consumer's backlog does not grow.
"""

import asyncio
import random
from typing import Any, Generic, Self, TypeVar

import msgspec

from orca_client._dialer import Dialer
from orca_client._link import Link
from orca_daemon.protocol.errors import OrcaError

FIRST_RETRY_SECONDS = 0.1
LONGEST_RETRY_SECONDS = 5.0
_PASSING = ("runtime_unavailable", "outcome_unknown", "limit_exceeded")

T = TypeVar("T")


class LinkChanged(msgspec.Struct):
    """The connection was lost, or is back. Nothing needs doing: this is for showing the state."""

    connected: bool


class Feed(Generic[T]):
    def __init__(self, dialer: Dialer) -> None:
        self._dialer = dialer
        self._link: Link | None = None  # the one that the present subscription is on
        self._joining: asyncio.Task[OrcaError | None] | None = None
        self._stirred = asyncio.Event()
        self._asking = False
        self._opened = False
        self._shown_connected = True
        self._failure: OrcaError | None = None
        self._over = False

    async def _subscribe(self, link: Link) -> None:
        """Subscribe, and set `_link` as the answer arrives."""
        raise NotImplementedError

    async def _unsubscribe(self, link: Link) -> None:
        raise NotImplementedError

    async def _pop(self) -> T | None:
        raise NotImplementedError

    def take(self, notification: Any) -> None:
        raise NotImplementedError

    def lose(self, link: Link) -> None:
        if link.revoked:
            self._failure = OrcaError("unauthorized", "The host has revoked this token. Pair again.")
        self._link = None
        self._stirred.set()

    async def __aenter__(self) -> Self:
        if not self._opened:
            await self._join()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T | LinkChanged:
        """It is safe to cancel: nothing is lost."""
        while not self._over and not self._dialer.closed:
            if self._link and not self._shown_connected:
                self._shown_connected = True
                return LinkChanged(connected=True)
            self._stirred.clear()
            if (item := await self._pop()) is not None:
                return item
            if self._failure:
                raise self._failure
            if self._link:
                await self._stirred.wait()
            elif self._opened and self._shown_connected:
                self._shown_connected = False
                return LinkChanged(connected=False)
            else:
                await self._join()
        raise StopAsyncIteration

    async def _join(self) -> None:
        # A task, so that a caller who is cancelled leaves no subscription that nobody owns.
        if self._joining is None or self._joining.done():
            self._joining = asyncio.create_task(self._keep_trying())
        joining = self._joining
        await asyncio.wait([joining])
        if not joining.cancelled() and (error := joining.result()):
            raise error

    async def _keep_trying(self) -> OrcaError | None:
        """The first attempt is the only one: a host that was never there is the caller's mistake."""
        delay = FIRST_RETRY_SECONDS
        while not self._over and not self._dialer.closed:
            if self._opened:
                await asyncio.sleep(delay * random.uniform(0.5, 1))
                delay = min(2 * delay, LONGEST_RETRY_SECONDS)
            try:
                link = await self._dialer.link()
                self._asking = True
                await self._subscribe(link)
            except OrcaError as error:
                if not self._opened or error.code not in _PASSING:
                    return error
            else:
                self._opened = True
                break
            finally:
                self._asking = False
        return None

    async def close(self) -> None:
        """Stop receiving. An iteration that is waiting ends."""
        self._over = True
        self._stirred.set()
        if self._joining:
            # A subscription that is asked for must be ended: left alone, a lossless one holds its program.
            if not self._asking:
                self._joining.cancel()
            await asyncio.wait([self._joining])
        if link := self._link:
            self._link = None
            await self._unsubscribe(link)
