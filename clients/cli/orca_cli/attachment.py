"""`attach`: shows one of the daemon's terminals in the caller's own, and forwards the keys."""

import asyncio
import contextlib
import threading
from collections.abc import AsyncIterator

from orca_cli import console, output
from orca_cli.detach_key import DetachScanner
from orca_cli.left_keyboard import LeftKeyboard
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

_CLEAR = b"\x1b[H\x1b[J"  # 2J would copy the screen into the scrollback of many terminals
_BELL = b"\a"
_WINDOW = 128 * 1024  # small, because a key waits while one piece is drawn
_FLOOD_PIECE = 16 * 1024
_FAR_BEHIND = 512 * 1024


class Attachment:
    def __init__(
        self, client: AsyncClient, handle: str, *, read_only: bool, detach_key: str, scrollback: int | None
    ) -> None:
        self._client = client
        self._read_only = read_only
        self._detach_key = detach_key
        self._scrollback = scrollback
        self._stream = client.terminal_subscribe(handle, scrollback=scrollback, window=_WINDOW)
        self._size = console.size()
        self._drawn_size: tuple[int, int] | None = None
        self._drawn_offset = 0  # a snapshot has shown everything before it
        self._keyboard = LeftKeyboard()
        self._notice_shown = False
        self._typed = False  # since the last look at how far behind we are
        self.undelivered_bytes = 0

    async def run(self) -> Exited | Ended | None:
        """Return how the terminal ended, or None if the caller detached."""
        loop = asyncio.get_running_loop()
        resized = asyncio.Event()
        async with self._client, self._stream:
            with (
                console.raw_mode(),
                console.borrowed(),
                console.resizes(lambda: loop.call_soon_threadsafe(resized.set)),
            ):
                await self._take_size()
                # What the caller had on screen moves into its scrollback rather than being wiped.
                output.write(b"\r\n" * self._size[1])
                jobs = (self._show(), self._type(), self._follow_size(resized))
                tasks = [asyncio.create_task(job) for job in jobs]
                try:
                    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                    return next(task for task in tasks if task in done).result()
                finally:
                    for task in tasks:
                        task.cancel()
                    await asyncio.wait(tasks)

    async def _take_size(self) -> None:
        """Give the terminal our size. It takes the size of whoever typed last, so we send empty input.

        `terminal.resize` would also work, but would stay in force after we detach.
        """
        self._size = console.size()
        if not self._read_only:
            with contextlib.suppress(OrcaError):  # the stream itself reports an exit or a lost connection
                await self._stream.set_viewport(*self._size)
                await self._stream.write(b"")

    async def _follow_size(self, resized: asyncio.Event) -> None:
        while await resized.wait():
            resized.clear()
            await self._take_size()

    async def _type(self) -> None:
        scanner = DetachScanner(self._detach_key + "c" * self._read_only)
        async for typed in _keys():
            data, detached = scanner.scan(typed)
            if data and not self._read_only:
                try:
                    await self._stream.write(data)
                    self._typed = True
                except OrcaError:
                    self.undelivered_bytes += len(data)
                    output.write(_BELL)
            if detached:
                break

    async def _show(self) -> Exited | Ended | None:
        async for event in self._stream:
            match event:
                case Output():
                    await self._show_output(event)
                case Reset():
                    await self._show_reset(event)
                # Our screen is wrong if a notice covers it, or if it was drawn for another size.
                case Resized() if self._notice_shown or (event.cols, event.rows) != self._drawn_size:
                    await self._redraw(0)
                case LinkChanged(connected=True):
                    await self._take_size()
                case LinkChanged():
                    self._notice(
                        f"Reconnecting; what you type is not sent. Ctrl-{self._detach_key} detaches."
                    )
                case InputRejected():
                    self._notice(f"Input was refused: {event.code}.")
                case Exited() | Ended():
                    return event
        return None

    async def _show_output(self, piece: Output) -> None:
        if data := piece.data[max(self._drawn_offset - piece.offset, 0) :]:
            output.write(self._keyboard.clean(data))
        # Whoever presses Ctrl-C in a flood wants the prompt, not the megabytes that we have yet to draw.
        if self._typed and len(data) >= _FLOOD_PIECE:
            self._typed = False
            await self._redraw(0, if_past=piece.offset + _FAR_BEHIND)

    async def _show_reset(self, reset: Reset) -> None:
        size = (reset.cols, reset.rows)
        # The first reset may have been drawn before the terminal took our size.
        if (
            self._drawn_size
            or self._read_only
            or size == self._size
            or not await self._redraw(self._scrollback)
        ):
            self._draw(reset.ansi, size, reset.offset)

    async def _redraw(self, scrollback: int | None, if_past: int = -1) -> bool:
        try:
            shot = await self._client.terminal_snapshot(self._stream.terminal, scrollback=scrollback)
        except OrcaError:
            return False
        if shot.offset > if_past:
            self._draw(shot.ansi, (shot.cols, shot.rows), shot.offset)
        return True

    def _draw(self, ansi: str, size: tuple[int, int], offset: int) -> None:
        output.write(console.SANE + _CLEAR + self._keyboard.clean(ansi.encode()))
        self._drawn_size, self._drawn_offset, self._notice_shown = size, offset, False

    def _notice(self, message: str) -> None:
        text = f"[orca] {output.one_line(message)}"[: self._size[0] - 1]
        output.write(
            console.CANCEL + b"\x1b[?2026l\x1b7\x1b[H\x1b(B\x1b[0;7m%s\x1b[0m\x1b[K\x1b8" % text.encode()
        )
        self._notice_shown = True


async def _keys() -> AsyncIterator[bytes]:
    """Yield what the caller types, reading at most one piece ahead.

    A read of the keyboard cannot be cancelled, so it runs on a thread that ends with the process. The
    loop's executor would be joined at exit, and so wait for one more key.
    """
    loop = asyncio.get_running_loop()
    pieces: asyncio.Queue[bytes] = asyncio.Queue()
    wanted = threading.Semaphore()

    def read() -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            while wanted.acquire():
                loop.call_soon_threadsafe(pieces.put_nowait, console.read_keys())

    threading.Thread(target=read, daemon=True).start()
    while piece := await pieces.get():
        yield piece
        wanted.release()
