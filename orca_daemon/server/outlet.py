"""A connection's unsent output, which counts against its caller's allowance."""

import asyncio

from orca_daemon.concurrency import Changes
from orca_daemon.server.allowance import Allowance

# TLS keeps a buffer as large as its largest write for the life of the connection, and does not say how
# much it has passed to the socket below. So it gets small pieces, and the rest waits where we can count it.
TLS_PIECE_BYTES = 16 * 1024
_PLAIN_PIECE_BYTES = 260 * 1024  # a stream's largest frame fits, and so is not copied
_JOINED_BYTES = 4096  # up to here, copying costs less than writing two parts


class Outlet:
    """Writing never suspends. Writers that can wait check `ready` first."""

    def __init__(self, transport: asyncio.Transport, allowance: Allowance, paused: bool) -> None:
        self.size = 0
        self.closed = False
        self.changes = Changes()  # it has sent some, or has closed
        self._transport = transport
        self._allowance = allowance
        self._backlog = bytearray()
        self._paused = paused
        secure = transport.get_extra_info("sslcontext") is not None
        self._largest_write = TLS_PIECE_BYTES if secure else _PLAIN_PIECE_BYTES
        # `pause` is then called as soon as the socket leaves any bytes, and `resume` once it has them all.
        transport.set_write_buffer_limits(high=1, low=0)

    @property
    def ready(self) -> bool:
        return not (self._paused or self.closed) and self._allowance.has_room

    def write(self, head: bytes, body: bytes) -> None:
        if self.closed or self._transport.is_closing():
            self.close()
        elif self._paused or len(body) > self._largest_write:
            self._backlog += head
            self._backlog += body
            self._flush()
        elif len(body) < _JOINED_BYTES:
            self._transport.write(head + body)
        else:
            self._transport.writelines((head, body))

    async def drained(self) -> None:
        """Wait until it is `ready`. Raises ConnectionError once it has closed."""
        while not self.ready:
            if self.closed:
                raise ConnectionResetError
            await (self.changes.wait() if self._paused else self._allowance.room())

    async def emptied(self) -> None:
        await self.changes.until(lambda: not self._paused or self.closed)

    def pause(self) -> None:
        self._paused = True
        self._count()

    def resume(self) -> None:
        self._paused = False
        self._flush()
        self.changes.announce()

    def close(self) -> None:
        """Drop what is unsent, and the connection with it, since it would end in the middle of a message."""
        if self._paused and not self.closed:
            self._transport.abort()
        self.closed = True
        self._backlog.clear()
        self._count()
        self.changes.announce()

    def _flush(self) -> None:
        while self._backlog and not self._paused and not self._transport.is_closing():
            piece = self._backlog[: self._largest_write]
            del self._backlog[: len(piece)]
            self._transport.write(piece)
        self._count()

    def _count(self) -> None:
        size = 0 if self.closed else len(self._backlog) + self._transport.get_write_buffer_size()
        self._allowance.count_output(unsent=size - self.size)
        self.size = size
