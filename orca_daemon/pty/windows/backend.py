"""Starting and stopping terminals on Windows, where they end with the daemon."""

import sys

if sys.platform != "win32":
    raise ImportError("Windows only")

import asyncio
import subprocess
import threading

import winpty

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Pty, Spawn, Survivor
from orca_daemon.pty.windows.conpty import ConPty
from orca_daemon.pty.windows.console import Host, open_console
from orca_daemon.pty.windows.job import Job
from orca_daemon.pty.windows.process import Process, kernel32

_launching = threading.Lock()


class WindowsBackend:
    survives = False

    def __init__(self) -> None:
        # Released ones too, while anything of theirs runs: letting go of a job would end it.
        self._ptys: list[ConPty] = []

    @property
    def warnings(self) -> list[str]:
        return []

    def at_risk(self) -> list[str]:
        return [pty.handle for pty in self._ptys if pty.running]

    async def start(self) -> list[Survivor]:
        # A daemon in a process group of its own ignores Ctrl-C, and every program would inherit that.
        kernel32.SetConsoleCtrlHandler(None, False)
        return []

    async def repair(self) -> None:
        """Nothing can make a console outlive the daemon."""

    async def spawn(self, spawn: Spawn) -> Pty:
        try:
            parts = await asyncio.to_thread(_launch, spawn)
        except (winpty.WinptyError, OSError) as error:
            cause = str(error).strip().rstrip(".")
            message = f"Could not start {spawn.argv[0]} in {spawn.cwd}: {cause}."
        else:
            pty = ConPty(spawn.handle, *parts)
            self._ptys = [pty, *(other for other in self._ptys if not other.spent)]
            return pty
        # Not chained: the cause's traceback would keep the console open.
        raise OrcaError("spawn_failed", message)

    async def end_leftovers(self, handle: str) -> None:
        """An earlier daemon's jobs ended with it, so there are only those from before a restart."""
        for pty in [pty for pty in self._ptys if pty.handle == handle and not pty.spent]:
            await pty.end()

    async def stop(self) -> None:
        ptys, self._ptys = self._ptys, []
        for pty in ptys:
            pty.release()
        await asyncio.gather(*(pty.end() for pty in ptys), return_exceptions=True)


def _launch(spawn: Spawn) -> tuple[winpty.PTY, Host, Process, Job]:
    line = subprocess.list2cmdline(spawn.argv[1:]) if spawn.command_line is None else spawn.command_line
    environment = "".join(f"{name}={spawn.env[name]}\0" for name in sorted(spawn.env, key=str.upper))
    with _launching:
        console, host = open_console(spawn.cols, spawn.rows)
        console.spawn(spawn.argv[0], cmdline=line or None, cwd=spawn.cwd, env=environment + "\0")
        # pywinpty cannot start it suspended. It joins the job while it still loads, before it has children.
        shell = Process(console.pid)
        return console, host, shell, Job(shell)
