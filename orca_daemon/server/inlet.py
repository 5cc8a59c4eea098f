"""Bounds the input that aiohttp buffers for a WebSocket.

aiohttp would hold a part-read message and a queue of whole ones for every connection, up to 17 MiB each.
Here only the few connections that have one of their caller's large buffers may hold more than a little.

A key that arrives alone skips aiohttp, whose queue would cost its echo another round of the event loop.
"""

import asyncio
from collections.abc import Callable

from orca_daemon.concurrency import Changes, Tasks
from orca_daemon.protocol.wire import INPUT_HEADER
from orca_daemon.server import limits
from orca_daemon.server.allowance import Allowance

_HEADER_BYTES = 6  # of a client's short frame: its kind, its length and a mask of four bytes
_WHOLE_BINARY, _MASKED = 0x82, 0x80


def _short_input(data: bytes) -> bytes | None:
    """Return the payload, if `data` is exactly one short binary frame that names a subscription."""
    size = len(data) - _HEADER_BYTES
    if not (INPUT_HEADER.size <= size < 126 and data[0] == _WHOLE_BINARY and data[1] == _MASKED | size):
        return None
    mask = (data[2:_HEADER_BYTES] * 32)[:size]
    return (int.from_bytes(data[_HEADER_BYTES:]) ^ int.from_bytes(mask)).to_bytes(size)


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
        self.shortcut: Callable[[bytes], bool] | None = None  # see `Channel.take`
        # Received, less what the handled messages took at least. So at 0 the next byte starts a frame. Once a
        # client has sent a message in fragments it stays above 0, and that connection has no shortcut.
        self._unaccounted = 0
        self._transport = transport
        self._deliver = deliver
        self._allowance = allowance
        self._tasks = tasks
        self._has_large_buffer = False
        self._closed = False
        self._handled = Changes()

    def receive(self, data: bytes) -> None:
        if self.shortcut and not self._unaccounted and (frame := _short_input(data)) and self.shortcut(frame):
            return
        self._unaccounted += len(data)
        self._admit(data)

    def _admit(self, data: bytes) -> None:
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

    def handled(self, size: int) -> None:
        """Note that a message with this much payload has left the buffer."""
        self._unaccounted -= size + _HEADER_BYTES + (0 if size < 126 else 2 if size < 2**16 else 8)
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
            self._admit(data)
            del data
            await self._handled.until(lambda: self.held <= limits.SMALL_INPUT_BYTES)
            self._has_large_buffer = False
