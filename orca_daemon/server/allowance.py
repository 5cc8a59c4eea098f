"""What one caller holds of the daemon, counted over all its connections."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from orca_daemon.concurrency import Changes, Share
from orca_daemon.server import limits
from orca_daemon.server.pace import Pace


class Allowance:
    def __init__(self, scope: str) -> None:
        self.share = Share(limits.VIEW_STREAM_BYTES if scope == "view" else limits.STREAM_BYTES)
        self.pace = Pace()
        self.large_reply = asyncio.Lock()  # held by the one call with a large reply that may run
        self.large_buffers = asyncio.Semaphore(limits.LARGE_BUFFERS)
        self.pending_calls = 0
        self.pending_bytes = 0  # of the messages that those calls came in
        self.batch_bytes = 0  # results that wait for the rest of their batch
        self.has_room = True  # for more output
        self._unsent_bytes = 0
        self._waiting_posts = 0
        self._room_made = Changes()

    def count_output(self, *, unsent: int = 0, in_batches: int = 0) -> None:
        """Add to the output that is held for this caller, or take some off with a negative number."""
        self._unsent_bytes += unsent
        self.batch_bytes += in_batches
        # With nothing unsent, the caller cannot make room by reading, so waiting could last for ever.
        self.has_room = not self._unsent_bytes or (
            self._unsent_bytes + self.batch_bytes < limits.MAX_UNSENT_BYTES
        )
        if self.has_room:
            self._room_made.announce()

    async def room(self) -> None:
        await self._room_made.until(lambda: self.has_room)

    @contextlib.asynccontextmanager
    async def buffer_for_post(self) -> AsyncIterator[None]:
        """Hold one of the large buffers. Few may wait for one, as each has read the start of its body."""
        if self._waiting_posts >= limits.MAX_WAITING_POSTS:
            raise limits.exceeded(
                f"{limits.MAX_WAITING_POSTS} large POSTs waiting to be read for one device",
                "Send fewer at once.",
            )
        self._waiting_posts += 1
        try:
            await self.large_buffers.acquire()
        finally:
            self._waiting_posts -= 1
        try:
            yield
        finally:
            self.large_buffers.release()
