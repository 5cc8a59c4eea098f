"""One terminal's output, with no gap or duplicate across any number of connections."""

import collections
import contextlib
from typing import Any

from orca_client._connection import Connection
from orca_client._connector import Connector
from orca_client._feed import Feed
from orca_client._feed_state import Event, State
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.streams import Ended, Exited, InputRejected, Output, Reset, Resized
from orca_daemon.protocol.wire import INPUT_HEADER

DEFAULT_WINDOW = 2 * 2**20
# Small pieces of output are joined, since an object for each keystroke costs a hundred times its bytes.
_JOIN_BELOW_BYTES = 4096
_INPUT_FRAME_BYTES = 2**20

StreamEvent = Output | Reset | Resized | Exited | Ended | InputRejected


class AsyncStream(Feed[StreamEvent]):
    """Iterate it for events, up to and including `Exited` or `Ended`.

    `offset` and `epoch` name the place after the last event that was handed out.
    """

    def __init__(
        self,
        connector: Connector,
        terminal: str,
        offset: int | None,
        epoch: int | None,
        options: dict[str, Any],
    ) -> None:
        super().__init__(connector)
        self.terminal = terminal
        self.offset = offset
        self.epoch = epoch
        self._options = options
        self._subscription = 0
        self._unacknowledged = 0
        # The window bounds the output in here. `take` merges the other events, so they are bounded too.
        self._queue: collections.deque[StreamEvent] = collections.deque()
        self._waiting_reset: Reset | None = None

    async def write(self, data: bytes) -> None:
        """Type. Input is never kept for later: with no connection, this raises `runtime_unavailable`."""
        connection = await self._current_connection()
        header = INPUT_HEADER.pack(self._subscription)
        for start in range(0, len(data) or 1, _INPUT_FRAME_BYTES):
            await connection.send_binary(header + data[start : start + _INPUT_FRAME_BYTES])

    async def set_viewport(self, cols: int, rows: int) -> None:
        """Set the size that the terminal takes while this stream is the one typing."""
        viewport = {"cols": cols, "rows": rows}
        try:
            if self._connection:
                await self._connection.call(
                    "terminal.viewport", {"subscription": self._subscription, **viewport}
                )
        except OrcaError as error:
            if error.code not in ("outcome_unknown", "runtime_unavailable"):
                raise
        self._options["viewport"] = viewport

    async def look(self, looking: bool = True) -> None:
        """Say whether a person sees this terminal, which holds its notifications back for a minute."""
        if self._connection:  # sent with no id, so a host that sends no notifications ignores it
            with contextlib.suppress(OrcaError):
                params = {"subscription": self._subscription, "looking": looking}
                await self._connection.notify("terminal.look", params)

    async def _current_connection(self) -> Connection:
        if self._connection is None:
            await self.__aenter__()
        if self._connection is None:
            self._raise_if_revoked()
            raise OrcaError(
                "runtime_unavailable", "The stream is closed or reconnecting, so nothing was sent."
            )
        return self._connection

    async def _subscribe(self, connection: Connection) -> None:
        def adopt(result: dict[str, Any]) -> None:
            self._subscription, self._unacknowledged = result["subscription"], 0
            # If the stream starts at another place than was asked for, a reset says so. `_pop` moves
            # `offset` and `epoch` there when the consumer takes that reset, and no sooner.
            if self.epoch is None:
                self.epoch = result["epoch"]
            self._granted(connection)
            connection.streams[self._subscription] = self

        first = self._state is State.OPENING
        if first:  # keep the handle: by the next subscription, a title could mean another terminal
            shown = await connection.call("terminal.show", {"terminal": self.terminal})
            self.terminal = shown["terminal"]["handle"]
        place = {} if self.offset is None else {"offset": self.offset, "epoch": self.epoch}
        params = {"terminal": self.terminal, "encoding": "binary", **place, **self._options}
        try:
            await connection.call(
                "terminal.subscribe", {k: v for k, v in params.items() if v is not None}, adopt
            )
        except OrcaError as error:
            if error.code != "terminal_not_found" or first:
                raise
            self._queue.append(Ended(self._subscription, "closed"))

    async def _unsubscribe(self, connection: Connection) -> None:
        self._queue.clear()
        connection.streams.pop(self._subscription, None)
        await connection.notify("terminal.unsubscribe", {"subscription": self._subscription})

    def take(self, notification: StreamEvent) -> None:
        queue = self._queue
        match queue[-1] if queue else None, notification:
            case Output() as last, Output(data=data) if len(last.data) + len(data) < _JOIN_BELOW_BYTES:
                last.data += data
            case Resized(), Resized():
                queue[-1] = notification
            case InputRejected() as last, InputRejected() if last == notification:
                pass
            case _, Reset() as reset:
                # The window does not count resets. A new one replaces an unread one and all that followed it.
                while self._waiting_reset and queue.pop() is not self._waiting_reset:
                    pass
                self._waiting_reset = reset
                queue.append(reset)
            case _:
                queue.append(notification)
        self._news.set()

    async def _pop(self) -> StreamEvent | None:
        if self._connection and self._unacknowledged * 4 >= self._options["window"]:
            self._unacknowledged = 0
            await self._connection.notify(
                "terminal.ack", {"subscription": self._subscription, "offset": self.offset}
            )
        if not self._queue:
            return None
        match event := self._queue.popleft():
            case Output():
                self.offset = event.offset + len(event.data)
                self._unacknowledged += len(event.data)
            case Reset():
                self.offset, self.epoch, self._waiting_reset = event.offset, event.epoch, None
                self._unacknowledged = self._options["window"]  # so that the next `_pop` acknowledges it
            case Exited() | Ended():
                self._step(Event.CLOSE)
                if connection := self._connection:
                    connection.streams.pop(self._subscription, None)
                self._connection = None
        return event
