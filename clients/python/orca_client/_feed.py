"""What streams and events share: an iterator that subscribes again whenever its connection ends.

It does so only when the consumer has taken all that had arrived. So the place to resume from is simply the
last thing handed out, and however often the connection drops, a slow consumer's backlog does not grow.
"""

import asyncio
import random
from typing import Any, Generic, Self, TypeVar

import msgspec

from orca_client._connection import Connection
from orca_client._connector import Connector
from orca_client._feed_state import TRANSITIONS, Event, State, after
from orca_daemon.protocol.errors import OrcaError

FIRST_RETRY_SECONDS = 0.1
LONGEST_RETRY_SECONDS = 5.0
_WORTH_RETRYING = ("runtime_unavailable", "outcome_unknown", "limit_exceeded")

T = TypeVar("T")


class LinkChanged(msgspec.Struct):
    """The connection was lost, or is back. Nothing needs doing: this is for showing the state."""

    connected: bool


class Feed(Generic[T]):
    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        self._state = State.NEW
        self._connection: Connection | None = None  # the one that the present subscription is on
        self._subscribing: asyncio.Task[None] | None = None
        self._news = asyncio.Event()  # wakes the consumer: an item has arrived, or the state has changed

    async def _subscribe(self, connection: Connection) -> None:
        """Ask for a subscription, and call `_granted` as the answer arrives."""
        raise NotImplementedError

    async def _unsubscribe(self, connection: Connection) -> None:
        raise NotImplementedError

    async def _pop(self) -> T | None:
        """Remove and return the next item for the consumer, if one has arrived."""
        raise NotImplementedError

    def take(self, notification: Any) -> None:
        raise NotImplementedError

    def lose(self, connection: Connection) -> None:
        self._connection = None
        self._step(Event.REVOKE if connection.revoked else Event.DROP)

    def _granted(self, connection: Connection) -> None:
        self._connection = connection
        self._step(Event.GRANT)

    def _step(self, event: Event) -> None:
        self._state = after(self._state, event)
        self._news.set()

    @property
    def _closed(self) -> bool:
        return self._state in (State.CLOSING, State.CLOSED) or self._connector.closed

    def _raise_if_revoked(self) -> None:
        if self._state is State.REVOKED:
            raise OrcaError("unauthorized", "The host has revoked this token. Pair again.")

    async def __aenter__(self) -> Self:
        if self._state in (State.NEW, State.OPENING):
            await self._await_subscription()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T | LinkChanged:
        """It is safe to cancel: nothing is lost."""
        while not self._closed:
            if self._state is State.RESUMED:
                self._step(Event.TELL)
                return LinkChanged(connected=True)
            self._news.clear()
            if (item := await self._pop()) is not None:
                return item
            self._raise_if_revoked()
            match self._state:
                case State.LIVE:
                    await self._news.wait()
                case State.LOST:
                    self._step(Event.TELL)
                    return LinkChanged(connected=False)
                case State.NEW | State.OPENING | State.OFFLINE | State.REOPENING:
                    await self._await_subscription()
        raise StopAsyncIteration

    async def _await_subscription(self) -> None:
        # The attempts run in a task, so that cancelling the consumer cannot abandon a request half way.
        if self._subscribing is None or self._subscribing.done():
            self._subscribing = self._connector.tasks.start(self._keep_trying())
        subscribing = self._subscribing
        await asyncio.wait([subscribing])
        if not subscribing.cancelled():
            subscribing.result()

    async def _keep_trying(self) -> None:
        """Retry only a feed that once worked: a daemon that was never there is the caller's mistake."""
        resuming = self._state is State.OFFLINE
        delay = FIRST_RETRY_SECONDS
        while not self._closed:
            if resuming:
                await asyncio.sleep(delay * random.uniform(0.5, 1))
                delay = min(2 * delay, LONGEST_RETRY_SECONDS)
            try:
                return await self._ask(await self._connector.connection())
            except OrcaError as error:
                if not resuming or error.code not in _WORTH_RETRYING:
                    raise
        return None

    async def _ask(self, connection: Connection) -> None:
        self._step(Event.ASK)
        try:
            await self._subscribe(connection)
        finally:
            if Event.FAIL in TRANSITIONS[self._state]:  # no grant came
                self._step(Event.FAIL)

    async def close(self) -> None:
        """Stop receiving. An iteration that is waiting ends."""
        self._step(Event.CLOSE)
        if self._subscribing:
            if self._state is State.CLOSED:
                self._subscribing.cancel()
            await asyncio.wait([self._subscribing])
        if connection := self._connection:
            self._connection = None
            await self._unsubscribe(connection)
