"""One subscriber's stream. It is only a place in the ring, so a slow one costs no memory."""

import asyncio
import sys
from typing import Protocol

from msgspec import Struct

from orca_daemon.protocol import streams as wire
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import OUTPUT_HEADER
from orca_daemon.terminals.ring import Resize
from orca_daemon.terminals.sizing import Size
from orca_daemon.terminals.terminal import Snapshot, Terminal

_FRAME_BYTES = 256 * 1024


class Sink(Protocol):
    """A connection. Sending waits while it is backed up, and raises ConnectionError once it has closed."""

    async def notify(self, method: str, params: Struct) -> None: ...

    @property
    def ready(self) -> bool:
        """It is open and not backed up, so the two methods below may be called."""

    def write_binary(self, frame: bytes) -> None: ...

    def write_notification(self, method: str, params: Struct) -> None: ...

    async def drained(self) -> None:
        """Wait until it is `ready`."""


class Subscription:
    def __init__(self, number: int, terminal: Terminal, params: wire.SubscribeParams, sink: Sink) -> None:
        self.number = number
        self.terminal = terminal
        self._params = params
        self._sink = sink
        self._viewport = params.viewport and (params.viewport.cols, params.viewport.rows)
        self._window = params.window or sys.maxsize
        self._first_reset: Snapshot | None = None
        self._reset_unacknowledged = False
        resumes = params.offset is not None and params.epoch in (None, terminal.record.epoch)
        found = terminal.ring.seek(params.offset or 0) if resumes else None
        self._resumed = found is not None
        self._cursor = found or terminal.ring.latest()
        self._acknowledged = self._cursor.offset
        if params.lossless:
            terminal.flow.hold(self._cursor)

    async def prepare(self) -> int:
        """Return the offset at which the stream starts."""
        if not self._resumed:
            self._first_reset = await self._take_snapshot()
        return self._cursor.offset

    def acknowledge(self, offset: int) -> None:
        if offset > (sent := self._cursor.offset):
            raise OrcaError("invalid_argument", f"Offset {offset} is past the last sent, {sent}.")
        self._acknowledged = max(self._acknowledged, offset)
        self._reset_unacknowledged = False
        self.terminal.pulse.fire()

    def set_viewport(self, viewport: Size) -> None:
        self._viewport = viewport
        self.terminal.sizing.viewport_changed(self, viewport)

    def typed(self) -> None:
        if self._viewport:
            self.terminal.sizing.typed(self, self._viewport)

    def leave(self) -> None:
        self.terminal.flow.release(self._cursor)
        self.terminal.sizing.left(self)

    async def stream(self) -> None:
        terminal, ring, cursor, number = self.terminal, self.terminal.ring, self._cursor, self.number
        if self._first_reset:
            await self._send_reset(self._first_reset)
            self._first_reset = None
        while not terminal.removed:
            if not self._sink.ready:
                await self._sink.drained()
            elif cursor.offset < ring.start:
                # A reset opens the window, so a client that acknowledges nothing gets only one.
                if self._room() <= 0 and self._reset_unacknowledged:
                    await terminal.pulse.wait()
                else:
                    self._reset_unacknowledged = True
                    await self._send_reset(await self._take_snapshot())
            elif self._push():
                await asyncio.sleep(0)  # a socket may take megabytes without making us wait
            elif cursor.offset == ring.end and not terminal.running:
                record = terminal.record
                await self._sink.notify(
                    "terminal.exited", wire.Exited(number, record.exit_code, record.signal)
                )
                return
            else:
                terminal.intake.waiting.add(self._push)
                try:
                    await terminal.pulse.wait()
                finally:
                    terminal.intake.waiting.remove(self._push)
        await self._sink.notify("terminal.ended", wire.Ended(number, terminal.removed))

    def _room(self) -> int:
        return self._window - (self._cursor.offset - self._acknowledged)

    def _push(self) -> bool:
        """Send the next output or resize, if there is one that can go now."""
        ring, offset, sink = self.terminal.ring, self._cursor.offset, self._sink
        if not sink.ready or offset < ring.start or self.terminal.removed:
            return False
        step = ring.advance(self._cursor, min(self._room(), _FRAME_BYTES))
        if isinstance(step, Resize):
            sink.write_notification("terminal.resized", wire.Resized(self.number, *step))
        elif not step:
            return False
        elif self._params.encoding == "binary":
            sink.write_binary(OUTPUT_HEADER.pack(self.number, offset) + step)
        else:
            sink.write_notification("terminal.output", wire.Output(self.number, offset, step))
        if self._params.lossless:
            self.terminal.flow.update()
        return True

    async def _take_snapshot(self) -> Snapshot:
        snapshot = await self.terminal.snapshot(self._params.scrollback)
        self._cursor.offset, self._cursor.resize = snapshot.at.offset, snapshot.at.resize
        self._acknowledged = snapshot.at.offset
        if self._params.lossless:
            self.terminal.flow.hold(self._cursor)
        return snapshot

    async def _send_reset(self, snapshot: Snapshot) -> None:
        ansi, at, cols, rows = snapshot
        reset = wire.Reset(self.number, at.offset, self.terminal.record.epoch, cols, rows, ansi)
        await self._sink.notify("terminal.reset", reset)
