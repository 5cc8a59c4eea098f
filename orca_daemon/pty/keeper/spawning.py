"""Starting a program as the leader of a new session, with a new PTY as its controlling terminal."""

import contextlib
import ctypes
import errno
import fcntl
import os
import resource
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

import termios
import warnings  # noqa: F401  (`os.execvpe` imports it on first use)
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ptyprocess import PtyProcess

from orca_daemon.protocol.local.descriptors import Reserve
from orca_daemon.protocol.local.line_speed import LINE_SPEED
from orca_daemon.pty.keeper.window import packed_size
from orca_daemon.pty.keeper.wire import Message, close_all

_IUTF8 = 0x4000  # on Linux and macOS; `termios` names it only from Python 3.13
_POSIX_SPAWN_SETSIGDEF, _POSIX_SPAWN_SETSID = 0x04, 0x80  # in glibc and musl
_EVERY_SIGNAL = b"\xff" * 128  # a `sigset_t`
_Opaque = ctypes.c_uint64 * 128  # room for either of `posix_spawn`'s structures
_ABOVE_THE_RESERVE = 32

_libc = ctypes.CDLL(None)
_libc.ptsname.restype = ctypes.c_char_p


class Started(NamedTuple):
    pid: int
    tty: str
    master: int
    slave: int


def open_slave(tty: str) -> int:
    return os.open(tty, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)


def _open_pty() -> tuple[int, int]:
    try:
        return os.openpty()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.ENXIO, errno.EAGAIN):  # the first is Linux's
            raise
    limit = "kernel.pty.max" if sys.platform == "linux" else "kern.tty.ptmx_max (511 by default)"
    raise OSError(f"the system has no PTY left. Close some terminals, or raise {limit} with sysctl")


def _set_modes(slave: int) -> None:
    attributes = termios.tcgetattr(slave)
    attributes[0] |= _IUTF8
    attributes[4] = attributes[5] = getattr(termios, f"B{LINE_SPEED}")
    termios.tcsetattr(slave, termios.TCSANOW, attributes)


@contextlib.contextmanager
def _as_the_child(request: Message, reserve: Reserve) -> Iterator[None]:
    """Take on the child's folder, umask and limit on descriptors for a moment, so that it inherits them.

    The keeper may have more descriptors than that limit. The reserve's are low enough to be usable under it.
    """
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    os.chdir(request["cwd"])
    umask = request.get("umask")  # an older daemon sends none
    own_umask = None if umask is None else os.umask(umask)
    with reserve.lent():
        try:
            soft = min(request["descriptorLimit"], limits[1] % 2**64)
            resource.setrlimit(resource.RLIMIT_NOFILE, (soft, limits[1]))
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
            os.chdir("/")
            if own_umask is not None:
                os.umask(own_umask)


def _c_strings(texts: Sequence[str]) -> ctypes.Array[ctypes.c_char_p]:
    if any("\0" in text for text in texts):
        raise ValueError("embedded null byte")
    return (ctypes.c_char_p * (len(texts) + 1))(*map(os.fsencode, texts))


def _posix_spawn(argv: Sequence[str], env: dict[str, str], tty: str) -> int:
    """Not `os.posix_spawn`: it cannot name glibc's two private signals, which would then stay ignored."""
    arguments, variables = _c_strings(argv), _c_strings([f"{name}={value}" for name, value in env.items()])
    pid, attributes, actions, path = ctypes.c_int(), _Opaque(), _Opaque(), os.fsencode(tty)
    _libc.posix_spawnattr_init(attributes)
    _libc.posix_spawnattr_setflags(attributes, _POSIX_SPAWN_SETSID | _POSIX_SPAWN_SETSIGDEF)
    _libc.posix_spawnattr_setsigdefault(attributes, _EVERY_SIGNAL)
    _libc.posix_spawn_file_actions_init(actions)
    failure = (
        _libc.posix_spawn_file_actions_addclose(actions, 0)
        # The first terminal that a session's leader opens becomes its controlling terminal.
        or _libc.posix_spawn_file_actions_addopen(actions, 0, path, os.O_RDWR, 0)
        or _libc.posix_spawn_file_actions_adddup2(actions, 0, 1)
        or _libc.posix_spawn_file_actions_adddup2(actions, 0, 2)
        or _libc.posix_spawn(ctypes.byref(pid), arguments[0], actions, attributes, arguments, variables)
    )
    _libc.posix_spawn_file_actions_destroy(actions)
    _libc.posix_spawnattr_destroy(attributes)
    if failure:
        raise OSError(failure, os.strerror(failure))
    return pid.value


def spawn_directly(request: Message, reserve: Reserve) -> Started:
    """Linux only. It takes a quarter of the time of a fork, because the keeper's memory is not copied."""
    master, slave = _open_pty()
    try:
        tty = os.fsdecode(_libc.ptsname(master))
        fcntl.ioctl(slave, termios.TIOCSWINSZ, packed_size(request["cols"], request["rows"]))
        _set_modes(slave)
        with _as_the_child(request, reserve):
            return Started(_posix_spawn(request["argv"], request["env"], tty), tty, master, slave)
    except BaseException:
        os.close(master)
        os.close(slave)
        raise


def spawn_by_fork(request: Message, reserve: Reserve) -> Started:
    """For macOS, where `posix_spawn` has no documented way to give a controlling terminal."""
    keeper = os.getpid()
    with _as_the_child(request, reserve):  # ptyprocess then closes few descriptors, one by one
        try:
            process = PtyProcess.spawn(
                request["argv"],
                env=request["env"],
                dimensions=(request["rows"], request["cols"]),
                preexec_fn=lambda: _set_modes(0),
            )
        except OSError:
            close_all(_open_pty())  # if PTYs have run out, this says so, which `pty.fork` does not
            raise
        finally:
            if os.getpid() != keeper:
                os._exit(126)  # an exception escaped in the forked child
    process.closed = True  # or its finaliser would sleep and kill the child
    with reserve.lent(), process.fileobj:  # the master has one of the reserve's numbers, and gives it back
        tty = os.fsdecode(_libc.ptsname(process.fd))
        master = fcntl.fcntl(process.fd, fcntl.F_DUPFD_CLOEXEC, _ABOVE_THE_RESERVE)
    try:
        return Started(process.pid, tty, master, open_slave(tty))
    except OSError:
        os.close(master)
        raise


spawn = spawn_directly if sys.platform == "linux" else spawn_by_fork
