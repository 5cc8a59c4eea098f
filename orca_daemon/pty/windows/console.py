"""A pseudoconsole: pywinpty's object, and the host process (OpenConsole.exe) that serves it."""

import sys

if sys.platform != "win32":
    raise ImportError("Windows only")

import threading
import weakref

import winpty

from orca_daemon.pty.windows.job import Job
from orca_daemon.pty.windows.process import Process, children, clock, describe_all, open_all

# After the program's exit, the time that the host gets to pass on its last output.
_FLUSH_SECONDS = 0.2
_HOST_NAMES = ("openconsole.exe", "conhost.exe")

_hosts: "weakref.WeakSet[Host]" = weakref.WeakSet()


class Host:
    """pywinpty reads ahead without limit, so suspending the host is the only way to push back.

    That stops just the programs that use the console, as a full PTY does.
    """

    def __init__(self, process: Process) -> None:
        self.process = process
        self._job = Job(process)  # or a host that was suspended when the daemon died would stay for ever
        self._lock = threading.Lock()
        self._held = False
        self._freed = False

    def hold(self) -> None:
        with self._lock:
            if not self._held and not self._freed:
                self._held = True
                self.process.suspend()

    def resume(self, *, for_good: bool = False) -> None:
        with self._lock:
            self._freed |= for_good
            if self._held:
                self._held = False
                self.process.resume()

    def finish(self) -> None:
        """Make the output end. Left alone, the host would keep it open for seconds after an exit."""
        self.resume(for_good=True)
        if self.process.wait(_FLUSH_SECONDS) is None:
            self.process.terminate(0)


def open_console(cols: int, rows: int) -> tuple[winpty.PTY, Host]:
    """Call it from one thread at a time: pywinpty does not name the host, so we take our newest one."""
    began = clock()
    # Not `winpty.PtyProcess`, which serves each terminal's output on an unauthenticated port.
    console = winpty.PTY(cols, rows, backend=winpty.Backend.ConPTY)
    known = {host.process.pid for host in _hosts}
    new = [pid for pid, name in children() if name in _HOST_NAMES and pid not in known]
    newest = max(describe_all(open_all(new)), key=lambda member: member.started, default=None)
    if newest is None or newest.started < began:
        raise OSError("its console host ended at once")
    host = Host(Process(newest.pid))
    _hosts.add(host)
    return console, host
