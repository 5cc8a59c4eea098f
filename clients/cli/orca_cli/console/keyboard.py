"""Reading the caller's keyboard, which also brings the window's answers."""

import asyncio
import contextlib
import queue
import time
from collections.abc import AsyncIterator, Callable

from orca_cli.console.input_parts import InputParts, Part
from orca_cli.console.questions import Questions
from orca_daemon.calling.threads import start_thread

_READ_AHEAD = 64  # pieces
_REST_SECONDS = 0.05  # how long an unfinished sequence waits for its rest
_FIRST_ANSWER_SECONDS = 1.0  # a window that has been silent for this long is taken to answer nothing
_ANSWER_SECONDS = 2.0


class Keyboard:
    """A read of the keyboard cannot be cancelled, so it runs on a thread that ends with the process. The
    loop's executor would be joined at exit, and so wait for one more key.
    """

    def __init__(self, read: Callable[[], bytes], questions: Questions) -> None:
        self._questions = questions
        self._parts = InputParts()
        self._pieces: queue.Queue[bytes] = queue.Queue(_READ_AHEAD)
        self._arrived = asyncio.Event()
        self._started = time.monotonic()
        self._gone = False
        loop = asyncio.get_running_loop()
        start_thread(lambda: self._read(read, loop))

    def _read(self, read: Callable[[], bytes], loop: asyncio.AbstractEventLoop) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            piece = None
            while piece != b"":
                self._pieces.put(piece := read())
                loop.call_soon_threadsafe(self._arrived.set)

    def _patience(self) -> float:
        """For how many more seconds an answer is worth waiting for."""
        if self._gone or not self._questions.open_rounds:
            return 0
        if self._questions.ever_answered:
            return _ANSWER_SECONDS
        return max(self._started + _FIRST_ANSWER_SECONDS - time.monotonic(), 0)

    def _take(self, piece: bytes) -> list[Part]:
        self._gone = not piece
        return [part for part in self._parts.feed(piece) if not self._questions.take(part.data)]

    async def typed(self) -> AsyncIterator[list[Part]]:
        """Yield what the caller types, until the window is gone."""
        while not self._gone:
            self._arrived.clear()
            if not self._pieces.empty():
                yield self._take(self._pieces.get())
            elif self._parts.held == b"\x1b" and not self._patience():
                yield self._parts.flush()  # Escape must reach an editor at once
            else:
                try:
                    async with asyncio.timeout(_REST_SECONDS if self._parts.held else None):
                        await self._arrived.wait()
                except TimeoutError:
                    if self._pieces.empty():
                        yield self._parts.flush()

    def await_answers(self) -> bool:
        """Drop input until all answers have come, which would else be typed into the caller's shell.

        It blocks, so that it also works while a signal is ending the process. Return whether they came.
        """
        deadline = time.monotonic() + _ANSWER_SECONDS
        with contextlib.suppress(queue.Empty):
            while self._questions.open_rounds and not self._gone and time.monotonic() < deadline:
                self._take(self._pieces.get(timeout=self._patience()))
        return not self._questions.open_rounds
