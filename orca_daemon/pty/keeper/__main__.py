"""`python -m orca_daemon.pty.keeper SOCKET HOME` returns once a detached keeper listens on the socket."""

import ctypes
import os
import signal
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.pty.keeper import inheritance
from orca_daemon.pty.keeper.listener import Listener
from orca_daemon.pty.keeper.service import Keeper
from orca_daemon.pty.keeper.wire import VERSION

_PR_SET_CHILD_SUBREAPER = 36
_SURVIVED = (signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ, signal.SIGCHLD)


def _reset_signals() -> None:
    """A program inherits ignored and blocked signals, but no handler. So the keeper ignores none."""
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, (lambda *_: None) if number in _SURVIVED else signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def _main(path: str, home: str | None = None) -> None:
    listener = Listener(path, home)
    try:
        listener.open()
    except OrcaError as error:
        sys.exit(error.message)
    if os.fork():
        os._exit(0)
    os.setsid()
    _reset_signals()
    if not (home and Home(home).has_service):  # a service's limits are somebody's choice
        inheritance.shed()
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # the null device; this ends the daemon's wait
    if sys.platform == "linux":
        # Orphans come to us, so none stays a zombie where there is no init to reap it.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # Only a version 1 daemon names no home. It starts this code if it was upgraded while it ran.
    Keeper(listener, VERSION if home else 1).run()


if __name__ == "__main__":
    _main(*sys.argv[1:])
