"""A terminal's output, carried from a thread that blocks on pywinpty to the event loop."""

import sys

if sys.platform != "win32":
    raise ImportError("Windows only")

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable

import winpty

from orca_daemon.pty.interface import MAX_READ, Exit, Listener
from orca_daemon.pty.windows.console import Host

MAX_BUFFERED = 2 * MAX_READ  # bytes that wait for the loop; one more read may come on top
# Reads in a row that pywinpty had waiting. More means that we are behind, and its queue is growing.
MAX_BACKLOG_READS = 32
_EOF_RECHECK_SECONDS = 0.05
_QUIET_SECONDS = 0.1


class Output:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._loop = asyncio.get_running_loop()
        self._listener: Listener | None = None
        self._paused = False
        self._reading = False
        self._room = threading.Condition()  # guards the two below
        self._buffer = bytearray()
        self._stopped = False

    def start(self, console: winpty.PTY, listener: Listener, wait_for_exit: Callable[[], Exit]) -> None:
        self._listener = listener
        self._reading = True
        reader = threading.Thread(target=self._read, args=[console], daemon=True)
        reader.start()
        threading.Thread(target=self._watch, args=[wait_for_exit, reader], daemon=True).start()

    def set_paused(self, paused: bool) -> None:
        self._paused = paused
        if not paused:
            self._loop.call_soon(self._deliver)

    def stop_reading(self, console: winpty.PTY) -> None:
        """Make the reading thread let go of the console."""
        self._host.resume(for_good=True)
        with self._room:
            self._stopped = True
            self._room.notify()
        self._loop.call_later(_QUIET_SECONDS, self._cancel_read, console)

    def _cancel_read(self, console: winpty.PTY) -> None:
        # Only a quiet console is cancelled: a busy host would be stuck on its full pipe, and never close.
        if self._reading:
            with contextlib.suppress(winpty.WinptyError):
                console.cancel_io()

    def mute(self) -> None:
        self._listener = None

    # In the threads

    def _read(self, console: winpty.PTY) -> None:
        with contextlib.suppress(winpty.WinptyError):  # a broken pipe is one way for output to end
            while not self._stopped:
                if text := console.read(blocking=True):
                    self._catch_up(console, text)
                elif console.iseof():
                    break
                else:  # the end, a moment before pywinpty admits it, or a read of nothing but NULs
                    time.sleep(_EOF_RECHECK_SECONDS)
        self._reading = False

    def _catch_up(self, console: winpty.PTY, text: str) -> None:
        """Empty pywinpty's queue, and hold the host while that is slow."""
        reads = 0
        while text and not self._stopped:
            reads += 1
            if reads > MAX_BACKLOG_READS or len(self._buffer) >= MAX_BUFFERED:
                self._host.hold()
            with self._room:
                self._room.wait_for(lambda: len(self._buffer) < MAX_BUFFERED or self._stopped)
                if not self._buffer:
                    self._post(self._deliver)
                self._buffer += text.encode()
            text = console.read(blocking=False)
        self._host.resume()

    def _watch(self, wait_for_exit: Callable[[], Exit], reader: threading.Thread) -> None:
        status = wait_for_exit()
        self._host.finish()
        reader.join()
        self._post(lambda: self._finish(status))

    def _post(self, callback: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(callback)

    # On the loop

    def _deliver(self) -> None:
        if not self._paused and self._pass_on():
            self._loop.call_soon(self._deliver)

    def _pass_on(self) -> bool:
        """Give the listener one read, and return whether more is left."""
        if not (listener := self._listener):
            return False
        with self._room:
            data = bytes(self._buffer[:MAX_READ])
            del self._buffer[:MAX_READ]
            more = bool(self._buffer)
            self._room.notify()
        if data:
            listener.on_output(data)
            if self._listener:
                listener.on_batch_end()
        return more

    def _finish(self, status: Exit) -> None:
        while self._pass_on():
            pass
        listener, self._listener = self._listener, None
        if listener:
            listener.on_exit(status)
