"""What one WebSocket has open: its subscriptions and its event feeds."""

import asyncio
import contextlib
import itertools
import logging
import secrets
from collections.abc import Callable

from orca_daemon.concurrency import Share, Tasks
from orca_daemon.notify.audience import Audience
from orca_daemon.protocol import streams as wire
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import INPUT_HEADER
from orca_daemon.server.streams.events import EventFeed
from orca_daemon.server.streams.host_feed import HostFeed
from orca_daemon.server.streams.sink import Sink
from orca_daemon.server.streams.subscription import Subscription
from orca_daemon.terminals.input.keys import is_typing
from orca_daemon.terminals.pool import Pool
from orca_daemon.terminals.terminal import Terminal

MAX_SUBSCRIPTIONS = 2048
_ENDED_KEPT = 256

# One series for the daemon, from a random start, so that an id kept from another connection or an
# earlier daemon finds nothing.
_numbers = (number % (2**31 - 1) + 1 for number in itertools.count(secrets.randbelow(2**30)))
_log = logging.getLogger(__name__)


class Session:
    def __init__(self, pool: Pool, sink: Sink, share: Share, audience: Audience) -> None:
        self._pool = pool
        self._audience = audience
        self._sink = sink
        self._share = share
        self._tasks = Tasks()
        self._subscriptions: dict[int, Subscription] = {}
        self._streams: dict[int, asyncio.Task[None]] = {}
        self._ended: dict[
            int, str
        ] = {}  # the error for input that was sent before its client heard of the end
        self._feed: EventFeed | None = None
        self._leave_host: Callable[[], None] | None = None

    async def subscribe(
        self, terminal: Terminal, params: wire.SubscribeParams
    ) -> tuple[wire.SubscribeResult, Callable[[], None]]:
        """Return the result, and what to call once it is sent."""
        if len(self._subscriptions) >= MAX_SUBSCRIPTIONS:
            raise OrcaError(
                "limit_exceeded", f"A connection may have {MAX_SUBSCRIPTIONS} subscriptions. End one."
            )
        number = next(_numbers)
        subscription = Subscription(number, terminal, params, self._sink, self._share)
        self._subscriptions[number] = subscription
        try:
            offset = await subscription.prepare()
        except BaseException:
            self._end(number, "invalid_argument")
            subscription.leave()  # again, in case the session was closed while it waited
            raise

        def start() -> None:
            if number in self._subscriptions:
                self._streams[number] = self._tasks.start(self._stream(subscription))
            else:
                subscription.leave()

        return wire.SubscribeResult(number, offset, terminal.record.epoch), start

    def follow_events(self, scope: str) -> Callable[[], None]:
        """Collect changes from now on, and return what to call to start sending them."""
        if self._feed:
            return lambda: None
        feed = self._feed = EventFeed(self._sink, self._share, scope)
        self._pool.watchers.add(feed.note)

        async def stream() -> None:
            with contextlib.suppress(ConnectionError):
                await feed.stream()

        def start() -> None:
            if self._feed:
                self._tasks.start(stream())

        return start

    def follow_host(self, watchers: set[Callable[[str], None]], *, is_owner: bool) -> None:
        async def stream() -> None:
            with contextlib.suppress(ConnectionError):
                await feed.stream()

        if not self._leave_host:
            feed = HostFeed(self._sink, is_owner=is_owner)
            watchers.add(feed.note)
            self._leave_host = lambda: watchers.discard(feed.note)
            self._tasks.start(stream())

    def find(self, number: int) -> Subscription | None:
        """None for a stream that has just ended, which its client may not know yet."""
        if number not in self._subscriptions and number not in self._ended:
            raise OrcaError(
                "invalid_argument", f"This connection has no subscription {number}. Subscribe again."
            )
        return self._subscriptions.get(number)

    def unsubscribe(self, number: int) -> None:
        if self.find(number):
            self._end(number, "invalid_argument")

    def try_input(self, frame: bytes) -> str | None:
        """Queue a binary frame's input, or else return the code of the refusal."""
        (number,), data = INPUT_HEADER.unpack_from(frame), frame[INPUT_HEADER.size :]
        if (subscription := self._subscriptions.get(number)) is None:
            return self._ended.get(number, "invalid_argument")
        try:
            queue = subscription.terminal.controls.queue
            if is_typing(data):  # an empty frame counts, so a client can take the size without a key
                subscription.typed()
            if data:
                queue.add_keys(data)
        except OrcaError as error:
            return error.code
        return None

    async def binary_input(self, frame: bytes, allowed: bool) -> None:
        if code := self.try_input(frame) if allowed else "forbidden":
            (number,) = INPUT_HEADER.unpack_from(frame)
            await self._sink.notify("terminal.inputRejected", wire.InputRejected(number, code))

    async def close(self) -> None:
        for number in list(self._subscriptions):
            self._end(number, "invalid_argument")
        if self._feed:
            self._pool.watchers.remove(self._feed.note)
            self._feed = None
        if self._leave_host:
            self._leave_host()
        await self._tasks.close()

    async def _stream(self, subscription: Subscription) -> None:
        number = subscription.number
        try:
            await subscription.stream()
        except ConnectionError:
            pass
        except Exception:
            _log.exception("a stream failed")
            with contextlib.suppress(ConnectionError):
                await self._sink.notify("terminal.ended", wire.Ended(number, "error"))
        self._streams.pop(number, None)
        removed = subscription.terminal.life.removal_reason
        self._end(number, "terminal_not_found" if removed else "terminal_exited")

    def _end(self, number: int, code: str) -> None:
        if subscription := self._subscriptions.pop(number, None):
            subscription.leave()
            self._audience.leave(number)
            if task := self._streams.pop(number, None):
                task.cancel()
            self._ended[number] = code
            if len(self._ended) > _ENDED_KEPT:
                del self._ended[next(iter(self._ended))]
