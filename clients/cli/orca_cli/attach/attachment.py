"""One of the daemon's terminals, shown in the caller's window."""

import asyncio
import contextlib
import secrets
import time

from orca_cli import console
from orca_cli.attach import keys
from orca_cli.attach.options import Options
from orca_cli.console.window import Window
from orca_client import (
    AsyncClient,
    Ended,
    Exited,
    InputRejected,
    LinkChanged,
    OrcaError,
    Output,
    Reset,
    Resized,
)

_WINDOW = 128 * 1024  # small, because a key waits while one piece is drawn
_FLOOD_PIECE = 16 * 1024
_FAR_BEHIND = 512 * 1024
_LOOK_AGAIN_SECONDS = 5.0


class Attachment:
    def __init__(self, client: AsyncClient, handle: str, window: Window, options: Options) -> None:
        self.handle = handle
        self.drawn = asyncio.Event()
        self._client, self._window, self._options = client, window, options
        self._stream = client.terminal_subscribe(handle, scrollback=options.scrollback, window=_WINDOW)
        self._size = console.size()
        self._drawn_size: tuple[int, int] | None = None
        self._drawn_offset = 0  # a snapshot has shown everything before it
        self._damaged = False  # the screen is not the terminal's, and must be drawn again
        self._hidden = False  # the window shows something else
        self._missed_output = False  # while it was hidden
        self._typed = False  # since the last look at how far behind we are
        self._ever_typed = False
        self._next_look = 0.0
        # A window ignores this. If it comes back to us, our window is itself shown in the terminal, perhaps
        # through other attaches or another machine, and the output would go round for ever.
        self._mark = b"\x1b]6722;%s\x1b\\" % secrets.token_hex(8).encode()
        self._recent = b""

    async def open(self) -> None:
        await self._stream.__aenter__()
        await self.take_size()
        await self._look()

    async def close(self) -> None:
        await self._stream.close()

    async def take_size(self) -> None:
        """Give the terminal our size. It takes the size of whoever typed last, so we send empty input.

        `terminal.resize` would also work, but would stay in force after we detach.
        """
        self._size = console.size()
        if not self._options.read_only:
            with contextlib.suppress(OrcaError):  # the stream itself reports an exit or a lost connection
                await self._stream.set_viewport(*self._size)
                await self._stream.write(b"")

    async def type(self, data: bytes) -> None:
        if data and not self._options.read_only:
            await self._stream.write(data)
            self._typed = self._ever_typed = True
        if data and time.monotonic() >= self._next_look:
            await self._look()

    async def _look(self) -> None:
        """A person has just shown that they are here, so the daemon need not notify them of this terminal."""
        self._next_look = time.monotonic() + _LOOK_AGAIN_SECONDS
        await self._stream.look()

    async def await_delivery(self) -> None:
        """The daemon drops what it has not read when a connection ends, but it answers calls in order."""
        if self._ever_typed:
            with contextlib.suppress(OrcaError):
                await self._stream.set_viewport(*self._size)

    async def hide(self) -> None:
        """Stay subscribed, so that the program keeps its size."""
        self._hidden = self._damaged = True
        await self._stream.look(False)

    async def reveal(self) -> None:
        await self._look()
        missed, self._missed_output = self._missed_output, False
        if shot := await self._snapshot(self._options.scrollback if missed else 0):
            self._hidden = False
            self._draw(shot, new_page=missed)
        else:
            self._hidden = False
            self._window.undo()
            self._say_reconnecting()

    async def show(self) -> Exited | Ended | None:
        """Follow the terminal, and return how it ended."""
        async for event in self._stream:
            match event:
                case Exited() | Ended():
                    return event
                case LinkChanged(connected=True):
                    await self.take_size()
                case _ if self._hidden:
                    self._missed_output |= isinstance(event, Output | Reset)
                case Output():
                    await self._show_output(event)
                case Reset():
                    await self._show_reset(event)
                case Resized() if self._damaged or (event.cols, event.rows) != self._drawn_size:
                    await self._redraw(0)
                case LinkChanged():
                    self._say_reconnecting()
                case InputRejected():
                    self._say(f"Input was refused: {event.code}.")
        return None

    async def _show_output(self, piece: Output) -> None:
        recent = self._recent + piece.data
        self._recent = recent[-len(self._mark) :]
        if self._mark in recent:
            raise OrcaError(
                "invalid_argument",
                "That terminal shows this one, so its output would go round for ever. Detach there first.",
            )
        if self._damaged:
            await self._redraw(0)
        if (data := piece.data[max(self._drawn_offset - piece.offset, 0) :]) and not self._hidden:
            self._window.show(data)
        # Whoever presses Ctrl-C in a flood wants the prompt, not the megabytes that we have yet to draw.
        if self._typed and len(data) >= _FLOOD_PIECE:
            self._typed = False
            await self._redraw(0, if_past=piece.offset + _FAR_BEHIND)

    async def _show_reset(self, reset: Reset) -> None:
        # The first reset may have been drawn before the terminal took our size.
        stale = not (self._drawn_size or self._options.read_only) and (reset.cols, reset.rows) != self._size
        self._draw((stale and await self._snapshot(self._options.scrollback)) or reset)

    async def _snapshot(self, scrollback: int | None) -> Reset | None:
        try:
            shot = await self._client.terminal_snapshot(self.handle, scrollback=scrollback)
        except OrcaError:
            return None
        return Reset(0, shot.offset, shot.epoch, shot.cols, shot.rows, shot.ansi)

    async def _redraw(self, scrollback: int, if_past: int = -1) -> None:
        if (shot := await self._snapshot(scrollback)) and shot.offset > if_past:
            self._draw(shot)

    def _draw(self, shot: Reset, *, new_page: bool = False) -> None:
        if not self._hidden:
            self._window.draw(shot.ansi.encode(), new_page=new_page or not self._drawn_size)
            self._window.interject(self._mark)
            self._drawn_size, self._drawn_offset, self._damaged = (shot.cols, shot.rows), shot.offset, False
            self.drawn.set()

    def _say_reconnecting(self) -> None:
        self._say(
            f"Reconnecting; what you type is not sent. {keys.label(self._options.detach_key)} detaches."
        )

    def _say(self, message: str) -> None:
        self._window.cover_top_row(f"[orca] {message}")
        self._damaged = True
        self.drawn.set()
