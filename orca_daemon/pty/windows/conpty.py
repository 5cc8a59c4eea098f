"""One terminal on Windows."""

import sys

if sys.platform != "win32":
    raise ImportError("Windows only")

import asyncio
import contextlib
from collections.abc import Callable

import winpty

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Exit, LineDiscipline, Listener
from orca_daemon.pty.windows import signals
from orca_daemon.pty.windows.console import Host
from orca_daemon.pty.windows.foreground import foreground_job
from orca_daemon.pty.windows.input import Input
from orca_daemon.pty.windows.job import Job
from orca_daemon.pty.windows.output import Output
from orca_daemon.pty.windows.process import Process, clock, describe_all, open_all

GRACE_SECONDS = 2.0  # between closing the console and ending what is left by force
_RECHECK_SECONDS = 0.01


class ConPty:
    def __init__(self, handle: str, console: winpty.PTY, host: Host, shell: Process, job: Job) -> None:
        self.handle = handle
        self.pid = shell.pid
        self._console: winpty.PTY | None = console
        self._shell = shell
        self._job = job
        self._input = Input(console)
        self._output = Output(host)
        self._signal: str | None = None
        self._prompted: int | None = None

    def start(self, listener: Listener) -> None:
        self._output.start(self._console, listener, self._wait_for_exit)

    def set_paused(self, paused: bool) -> None:
        self._output.set_paused(paused)

    def write(self, data: bytes | memoryview) -> int:
        return self._input.write(data)

    def when_writable(self, callback: Callable[[], None]) -> None:
        self._input.when_writable(callback)

    def interrupt(self, key: bytes = b"\x03") -> bool:
        return self._input.interrupt()  # the console knows Ctrl-C only by its usual byte

    def resize(self, cols: int, rows: int) -> None:
        self._input.resize(cols, rows)

    def send_signal(self, name: str | int) -> None:
        name = signals.signal_name(name)
        if name == "SIGINT":
            if not self.interrupt():
                raise OrcaError("terminal_busy", "The console is not taking input. Use SIGKILL.")
            return
        for process in self._foreground():
            if process.pid == self.pid:
                self._blame(name)
            process.terminate(signals.exit_code(name))

    def note_prompt(self) -> None:
        self._prompted = clock()

    def foreground_pid(self) -> int | None:
        return next((process.pid for process in self._foreground()), None)

    def in_foreground(self, pid: int) -> bool:
        return any(process.pid == pid for process in self._foreground())

    def line_discipline(self) -> LineDiscipline | None:
        return None

    def awaits_line(self) -> bool:
        return False

    def unread_input(self) -> int:
        return 0

    def has_unread_output(self) -> bool:
        return False

    async def end(self) -> None:
        self._close_console()
        if not await self._emptied():
            self._blame("SIGKILL")
            self._job.terminate(signals.exit_code("SIGKILL"))
            if not await self._emptied():
                raise OrcaError("terminal_busy", f"Windows has not ended the processes of {self.handle}.")

    def release(self) -> None:
        self._output.mute()
        self._close_console()

    @property
    def running(self) -> bool:
        return self._console is not None and self._shell.wait(0) is None

    @property
    def spent(self) -> bool:
        """Whether there is nothing left for `end` to do."""
        return self._console is None and not self._job.pids()

    def _close_console(self) -> None:
        """Give the programs CTRL_CLOSE_EVENT, which pywinpty does once its object has no references."""
        console, self._console = self._console, None
        if console:
            self._blame("SIGHUP")
            self._input.close()
            self._output.stop_reading(console)

    async def _emptied(self) -> bool:
        """A job gives no dependable event when it empties, so these few moments are polled."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                while self._job.pids():  # noqa: ASYNC110
                    await asyncio.sleep(_RECHECK_SECONDS)
        return not self._job.pids()

    def _blame(self, signal: str) -> None:
        """Windows has only exit codes, so we remember what we did to a shell that was still running."""
        if self._shell.wait(0) is None:
            self._signal = signal

    def _wait_for_exit(self) -> Exit:
        code = self._shell.wait()
        return Exit(None, self._signal) if self._signal else Exit(code, None)

    def _foreground(self) -> list[Process]:
        processes = {process.pid: process for process in open_all(self._job.pids())}
        return [
            processes[pid]
            for pid in foreground_job(self.pid, describe_all(processes.values()), self._prompted)
        ]
