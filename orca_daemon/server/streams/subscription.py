"""One subscriber's stream. It is only a place in the ring, so a slow one costs no memory."""

import contextlib
import sys

from msgspec import UNSET

from orca_daemon.concurrency import Changes, Share
from orca_daemon.protocol import streams as wire
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import OUTPUT_HEADER
from orca_daemon.server.streams.sink import Sink
from orca_daemon.terminals.input.sizing import Size
from orca_daemon.terminals.lifecycle import State
from orca_daemon.terminals.output.ring import Resize
from orca_daemon.terminals.output.screen import Snapshot
from orca_daemon.terminals.terminal import Terminal

_FRAME_BYTES = 256 * 1024
_OWN_BYTES = 16 * 1024  # what a subscription and its task are reckoned to cost


class Subscription:
    def __init__(
        self, number: int, terminal: Terminal, params: wire.SubscribeParams, sink: Sink, share: Share
    ) -> None:
        self._reserved = contextlib.ExitStack()
        self._reserved.enter_context(share.reserve(_OWN_BYTES, "another subscription"))
        self._reserved_for_reset = self._reserved.enter_context(contextlib.ExitStack())
        self.number = number
        self.terminal = terminal
        self._output, self._ring = terminal.output, terminal.output.ring
        self._params = params
        self._sink = sink
        self._share = share
        self._viewport = params.viewport and (params.viewport.cols, params.viewport.rows)
        self._window = params.window or sys.maxsize
        self._first_reset: Snapshot | None = None
        self._reset_unacknowledged = False
        self._asleep = False
        self._alarm = Changes()
        resumes = params.offset is not None and params.epoch in (None, terminal.record.epoch)
        found = self._ring.seek(params.offset or 0) if resumes else None
        self._resumed = found is not None
        self._cursor = found or self._ring.latest()
        self._acknowledged = self._cursor.offset
        if params.lossless:
            self._output.pressure.hold(self._cursor)

    async def prepare(self) -> int:
        """Return the offset at which the stream starts."""
        if not self._resumed:
            reset = await self._take_snapshot()
            self._reserved_for_reset.enter_context(self._share.reserve(len(reset.ansi), "another snapshot"))
            self._first_reset = reset
        return self._cursor.offset

    def acknowledge(self, offset: int) -> None:
        if offset > (sent := self._cursor.offset):
            raise OrcaError("invalid_argument", f"Offset {offset} is past the last sent, {sent}.")
        self._acknowledged = max(self._acknowledged, offset)
        self._reset_unacknowledged = False
        self._on_change()

    def set_viewport(self, viewport: Size) -> None:
        self._viewport = viewport
        self.terminal.sizing.viewport_changed(self, viewport)

    def typed(self) -> None:
        if self._viewport:
            self.terminal.sizing.typed(self, self._viewport)

    def leave(self) -> None:
        self._asleep = False
        self._reserved.close()
        self._output.pressure.release(self._cursor)
        self.terminal.sizing.left(self)

    async def stream(self) -> None:
        """Send until the program has ended or the terminal is removed."""
        life, ring, sink = self.terminal.life, self._ring, self._sink
        self._output.followers[self._on_change] = None
        try:
            while not (removal := life.removal_reason):
                if not self._has_work():
                    self._asleep = True
                    await self._alarm.wait()
                    continue
                await sink.drained()
                if self._first_reset or self._cursor.offset < ring.start or ring.on_disk:
                    async with self._share.alone:
                        await self._send_slowly()
                else:
                    await self._share.run(self._send_next)
                if life.ends_streams and self._is_at_end():
                    restarted = life.state is State.REPLACED or UNSET
                    await sink.notify("terminal.exited", wire.Exited(self.number, *life.exit[:2], restarted))
                    return
            await sink.notify("terminal.ended", wire.Ended(self.number, removal))
        finally:
            del self._output.followers[self._on_change]

    def _on_change(self, newest: bytes = b"") -> None:
        """A stream that has caught up sends new output here and now, and wakes its task only for the rest."""
        if not self._asleep:
            return
        cursor, ring, share = self._cursor, self._ring, self._share
        offset, end = cursor.offset, ring.end
        if offset < end and share.has_time:
            lacks_only_newest = offset + len(newest) == end and cursor.resize == ring.resizes
            if lacks_only_newest and end - self._acknowledged <= self._window and self._sink.ready:
                cursor.offset = end
                share.charge(lambda: self._send(offset, newest))
                return
            share.charge(self._send_next)
        if self._has_work():
            self._asleep = False
            self._alarm.announce()

    def _is_at_end(self) -> bool:
        cursor, ring = self._cursor, self._ring
        return cursor.offset == ring.end and cursor.resize >= ring.resizes and not self._first_reset

    def _has_work(self) -> bool:
        cursor, ring, life = self._cursor, self._ring, self.terminal.life
        if self._is_at_end():
            return life.state is not State.RUNNING and (life.ends_streams or bool(life.removal_reason))
        if self._first_reset or self._room() > 0 or life.removal_reason:
            return True
        if cursor.offset < ring.start:
            # A reset opens the window, so a client that acknowledges nothing gets only one.
            return not self._reset_unacknowledged
        return ring.run_end(cursor) <= cursor.offset  # a resize needs no room

    def _room(self) -> int:
        return min(self._window - (self._cursor.offset - self._acknowledged), _FRAME_BYTES)

    def _send_next(self) -> None:
        """Send the next output or resize, if it can go now."""
        ring, offset = self._ring, self._cursor.offset
        if self._sink.ready and offset >= ring.start and not ring.on_disk:
            self._send(offset, ring.advance(self._cursor, self._room()))

    async def _send_slowly(self) -> None:
        """Send a reset, or output from disk. Each takes memory, so a caller does one at a time."""
        await self._share.turn()
        offset = self._cursor.offset
        if not self._sink.ready:
            return
        if reset := self._first_reset:
            self._first_reset = None
            self._reserved_for_reset.close()
        elif offset < self._ring.start:
            self._reset_unacknowledged = True
            reset = await self._take_snapshot()
        else:
            step = await self._output.fetch(self._cursor, self._room())
            self._share.charge(lambda: self._send(offset, step))
            return
        ansi, at, cols, rows = reset
        message = wire.Reset(self.number, at.offset, self.terminal.record.epoch, cols, rows, ansi)
        self._share.charge(lambda: self._sink.write_notification("terminal.reset", message))

    def _send(self, offset: int, step: Resize | bytes) -> None:
        if isinstance(step, Resize):
            self._sink.write_notification("terminal.resized", wire.Resized(self.number, *step))
        elif not step:
            return
        elif self._params.encoding == "binary":
            self._sink.write_binary(OUTPUT_HEADER.pack(self.number, offset) + step)
        else:
            self._sink.write_notification("terminal.output", wire.Output(self.number, offset, step))
        if self._params.lossless:
            self._output.pressure.update()

    async def _take_snapshot(self) -> Snapshot:
        snapshot = await self._output.screen.snapshot(self._share, self._params.scrollback)
        self._cursor.offset, self._cursor.resize = snapshot.at.offset, snapshot.at.resize
        self._acknowledged = snapshot.at.offset
        if self._params.lossless:
            self._output.pressure.hold(self._cursor)
        return snapshot
