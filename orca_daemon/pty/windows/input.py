"""Input and resizes, carried in order from the event loop to a thread that may block on pywinpty."""

import sys

if sys.platform != "win32":
    raise ImportError("Windows only")

import asyncio
import codecs
import logging
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import winpty

# Bytes that wait for the thread. Few, because Ctrl-C goes behind them; it may use as many again.
MAX_UNWRITTEN = 4096
# pywinpty gives up on a write after ten seconds, and only its message tells how far it got.
_TIMED_OUT = re.compile(r"cancelled after (\d+) byte")

_log = logging.getLogger(__name__)


class Input:
    def __init__(self, console: winpty.PTY) -> None:
        self._console: winpty.PTY | None = console
        self._thread = ThreadPoolExecutor(1, "pty-write")
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")  # pywinpty takes only text
        self._unwritten = bytearray()
        self._size: tuple[int, int] | None = None
        self._busy = False
        self._on_writable: Callable[[], None] | None = None

    def write(self, data: bytes | memoryview, limit: int = MAX_UNWRITTEN) -> int:
        if self._console is None:
            return len(data)  # nobody will ever read it
        taken = data[: max(0, limit - len(self._unwritten))]
        self._unwritten += taken
        self._send()
        return len(taken)

    def interrupt(self) -> bool:
        """The host acts on Ctrl-C as it arrives, however much input the program has yet to read."""
        return bool(self.write(b"\x03", 2 * MAX_UNWRITTEN))

    def when_writable(self, callback: Callable[[], None]) -> None:
        self._on_writable = callback
        if not self._busy:
            asyncio.get_running_loop().call_soon(self._wake)

    def resize(self, cols: int, rows: int) -> None:
        self._size = cols, rows
        self._send()

    def close(self) -> None:
        self._console = self._on_writable = None
        self._thread.shutdown(wait=False)

    def _send(self) -> None:
        if self._busy or self._console is None or not (self._unwritten or self._size):
            return
        self._busy = True
        work = self._console, self._size, self._decoder.decode(self._unwritten)
        self._unwritten.clear()
        self._size = None
        asyncio.get_running_loop().run_in_executor(self._thread, _apply, *work).add_done_callback(self._sent)

    def _sent(self, _: object) -> None:
        self._busy = False
        self._send()
        self._wake()

    def _wake(self) -> None:
        callback, self._on_writable = self._on_writable, None
        if callback:
            callback()


def _apply(console: winpty.PTY, size: tuple[int, int] | None, text: str) -> None:
    if size:
        try:
            console.set_size(*size)
        except winpty.WinptyError as error:
            _log.warning("A console kept its size: %s", error)
    while text:
        try:
            console.write(text)
            return
        except winpty.WinptyError as error:
            if not (timed_out := _TIMED_OUT.search(str(error))):
                return  # the host has gone, and the exit is on its way
            text = text.encode()[int(timed_out[1]) :].decode(errors="ignore")
