"""Bounds the input that aiohttp buffers for a WebSocket.

aiohttp would hold a part-read message and a queue of whole ones for every connection, up to 17 MiB each.
Here only the few connections that have one of their caller's large buffers may hold more than a little.
"""

import asyncio
from collections.abc import Callable

from orca_daemon.concurrency import Changes, Tasks
from orca_daemon.server import limits
from orca_daemon.server.allowance import Allowance

_HEADER_BYTES = 6  # of a client's short frame


class Inlet:
    def __init__(
        self,
        transport: asyncio.Transport,
        deliver: Callable[[bytes], None],
        allowance: Allowance,
        tasks: Tasks,
    ) -> None:
        self.held = 0  # delivered to aiohttp, and not yet handled
        self.waiting = bytearray()  # read from the socket, which is paused until a large buffer is free
        self._transport = transport
        self._deliver = deliver
        self._allowance = allowance
        self._tasks = tasks
        self._has_large_buffer = False
        self._closed = False
        self._handled = Changes()

    def receive(self, data: bytes) -> None:
        if self.waiting:
            self.waiting += data
        elif self._has_large_buffer or self.held + len(data) <= limits.SMALL_INPUT_BYTES:
            self.held += len(data)
            self._deliver(data)
        else:
            self.waiting += data
            self._transport.pause_reading()
            if not self._closed:
                self._tasks.start(self._use_large_buffer())

    def holds_only(self, size: int) -> bool:
        """Whether a short message with this much payload is all that has arrived."""
        return size < 126 and size + _HEADER_BYTES == self.held

    def handled(self, size: int) -> None:
        """Note that a message with this much payload has left the buffer."""
        # aiohttp does not say how long the frames' headers were. A long message may have had several.
        headers = _HEADER_BYTES if size < 126 else _HEADER_BYTES + 2 + size // 256
        self.held = max(self.held - size - headers, 0)
        if self._has_large_buffer:
            self._handled.announce()

    def close(self) -> None:
        """From now on, let through only as much as the client's closing frame needs."""
        self._closed = True
        self._has_large_buffer = False

    async def _use_large_buffer(self) -> None:
        async with self._allowance.large_buffers:
            self._has_large_buffer = True
            data, self.waiting = bytes(self.waiting), bytearray()
            if not self._transport.is_closing():
                self._transport.resume_reading()  # first, because aiohttp may pause it again for its queue
            self.receive(data)
            del data
            await self._handled.until(lambda: self.held <= limits.SMALL_INPUT_BYTES)
            self._has_large_buffer = False
