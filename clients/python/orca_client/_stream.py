"""One terminal's output, with no gap or duplicate across any number of connections."""

import collections
from typing import Any

from orca_client._dialer import Dialer
from orca_client._feed import Feed
from orca_client._link import Link
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.streams import Ended, Exited, InputRejected, Output, Reset, Resized
from orca_daemon.protocol.wire import INPUT_HEADER

DEFAULT_WINDOW = 2 * 2**20
_JOIN_BELOW_BYTES = 4096  # or a window of single keystrokes would cost a hundred times its size
_INPUT_FRAME_BYTES = 2**20

StreamEvent = Output | Reset | Resized | Exited | Ended | InputRejected


class AsyncStream(Feed[StreamEvent]):
    """Iterate it for events, up to and including `Exited` or `Ended`.

    `offset` and `epoch` name the place after the last event that was handed out.
    """

    def __init__(
        self, dialer: Dialer, terminal: str, offset: int | None, epoch: int | None, options: dict[str, Any]
    ) -> None:
        super().__init__(dialer)
        self.terminal = terminal
        self.offset = offset
        self.epoch = epoch
        self._options = options
        self._subscription = 0
        self._unacknowledged = 0
        # The host's window bounds this, and `take` sees to what the window does not count.
        self._queue: collections.deque[StreamEvent] = collections.deque()
        self._waiting_reset: Reset | None = None

    async def write(self, data: bytes) -> None:
        """Type. While the link is down this raises `runtime_unavailable`: input is never kept for later."""
        link = await self._current_link()
        header = INPUT_HEADER.pack(self._subscription)
        for start in range(0, len(data) or 1, _INPUT_FRAME_BYTES):
            await link.send_binary(header + data[start : start + _INPUT_FRAME_BYTES])

    async def set_viewport(self, cols: int, rows: int) -> None:
        """Set the size that the terminal takes while this stream is the one typing."""
        viewport = {"cols": cols, "rows": rows}
        try:
            if self._link:
                await self._link.call("terminal.viewport", {"subscription": self._subscription, **viewport})
        except OrcaError as error:
            if error.code not in ("outcome_unknown", "runtime_unavailable"):
                raise
        self._options["viewport"] = viewport

    async def _current_link(self) -> Link:
        if self._link is None:
            await self.__aenter__()
        if self._link is None:
            raise self._failure or OrcaError(
                "runtime_unavailable", "The stream is closed or reconnecting, so nothing was sent."
            )
        return self._link

    async def _subscribe(self, link: Link) -> None:
        def adopt(result: dict[str, Any]) -> None:
            self._link, self._subscription, self._unacknowledged = link, result["subscription"], 0
            link.streams[self._subscription] = self
            # Any other place comes with a reset, and counts only once that has been handed out.
            if self.epoch is None:
                self.epoch = result["epoch"]

        if not self._opened:  # a title could mean another terminal by the time the link drops
            self.terminal = (await link.call("terminal.show", {"terminal": self.terminal}))["terminal"][
                "handle"
            ]
        place = {} if self.offset is None else {"offset": self.offset, "epoch": self.epoch}
        params = {"terminal": self.terminal, "encoding": "binary", **place, **self._options}
        try:
            await link.call("terminal.subscribe", {k: v for k, v in params.items() if v is not None}, adopt)
        except OrcaError as error:
            if error.code != "terminal_not_found" or not self._opened:
                raise
            self._queue.append(Ended(self._subscription, "closed"))

    async def _unsubscribe(self, link: Link) -> None:
        self._queue.clear()
        link.streams.pop(self._subscription, None)
        await link.notify("terminal.unsubscribe", {"subscription": self._subscription})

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
                # Resets ignore the window. A new one says all that an unread one and its sequel did.
                while self._waiting_reset and queue.pop() is not self._waiting_reset:
                    pass
                self._waiting_reset = reset
                queue.append(reset)
            case _:
                queue.append(notification)
        self._stirred.set()

    async def _pop(self) -> StreamEvent | None:
        if self._link and self._unacknowledged * 4 >= self._options["window"]:
            self._unacknowledged = 0
            await self._link.notify(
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
                self._unacknowledged = self._options["window"]
            case Exited() | Ended():
                self._over = True
                if link := self._link:
                    link.streams.pop(self._subscription, None)
                self._link = None
        return event
