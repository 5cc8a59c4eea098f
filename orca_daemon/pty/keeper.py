"""The keeper: the parent of every terminal's shell, which outlives the daemon.

It spawns, reaps, remembers exit statuses and holds descriptors open. It never reads or writes a
terminal. An upgrade may replace the files under it, so it imports nothing lazily.
"""

import array  # noqa: F401  (`socket.send_fds` imports it on first use)
import contextlib
import ctypes
import os
import resource
import selectors
import signal
import socket
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

import termios
import time
import warnings  # noqa: F401  (`os.execvpe` imports it on first use)
from collections.abc import Sequence
from dataclasses import dataclass

from ptyprocess import PtyProcess

from orca_daemon.pty.keeper_wire import VERSION, Message, Receiver, encode

_FIRST_CONNECTION_SECONDS = 30
_PR_SET_CHILD_SUBREAPER = 36
_IUTF8 = 0x4000  # on Linux and macOS; `termios` names it only from Python 3.13

_libc = ctypes.CDLL(None)
_libc.ptsname.restype = ctypes.c_char_p


@dataclass
class _Kept:
    facts: Message  # handle, pid and tty; then status and ended
    master: int
    memory: int
    slave: int  # held so that a program may close its terminal and open /dev/tty again


def _prepare_child(cwd: str, descriptor_limit: int) -> None:
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_DFL)
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(descriptor_limit, hard % 2**64), hard))
    attributes = termios.tcgetattr(0)
    attributes[0] |= _IUTF8
    termios.tcsetattr(0, termios.TCSANOW, attributes)
    # Not ptyprocess's own `cwd`: a failure there is not reported to the parent.
    os.chdir(cwd)


def _spawn(request: Message, memory: int) -> _Kept:
    keeper = os.getpid()
    try:
        process = PtyProcess.spawn(
            request["argv"],
            env=request["env"],
            dimensions=(request["rows"], request["cols"]),
            preexec_fn=lambda: _prepare_child(request["cwd"], request["descriptorLimit"]),
        )
    finally:
        if os.getpid() != keeper:
            os._exit(126)  # an exception escaped in the forked child
    process.closed = True  # or its finaliser would sleep and kill the child
    with process.fileobj:
        tty = os.fsdecode(_libc.ptsname(process.fd))
        master = os.dup(process.fd)
    slave = os.open(tty, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    return _Kept({"handle": request["handle"], "pid": process.pid, "tty": tty}, master, memory, slave)


def _send(client: socket.socket, message: Message, fds: Sequence[int] = ()) -> None:
    data = encode(message, fds)
    with contextlib.suppress(OSError):  # a client that has gone is dropped when we next read from it
        client.sendall(data[socket.send_fds(client, [data], fds) if fds else 0 :])


class _Keeper:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._path: str = listener.getsockname()
        self._inode = os.stat(self._path).st_ino
        self._clients: set[socket.socket] = set()  # the daemon, and whoever checks that we are here
        self._kept: dict[str, _Kept] = {}
        self._selector = selectors.DefaultSelector()

    def run(self) -> None:
        wakeups, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        self._selector.register(wakeups, selectors.EVENT_READ, lambda: self._reap(wakeups))
        self._selector.register(self._listener, selectors.EVENT_READ, self._accept)
        ready = self._selector.select(_FIRST_CONNECTION_SECONDS)
        while ready:
            for key, _ in ready:
                key.data()
            ready = self._selector.select() if self._needed() else []
        if self._reachable():
            os.unlink(self._path)

    def _reachable(self) -> bool:
        try:
            return os.stat(self._path).st_ino == self._inode
        except OSError:
            return False

    def _needed(self) -> bool:
        if self._clients or any("status" not in kept.facts for kept in self._kept.values()):
            return True
        return bool(self._kept) and self._reachable()

    def _accept(self) -> None:
        try:
            client, _ = self._listener.accept()
        except OSError:
            return
        self._clients.add(client)
        receiver = Receiver(client)
        self._selector.register(client, selectors.EVENT_READ, lambda: self._serve(client, receiver))
        terminals = [kept.facts for kept in self._kept.values()]
        _send(client, {"type": "hello", "version": VERSION, "pid": os.getpid(), "terminals": terminals})

    def _serve(self, client: socket.socket, receiver: Receiver) -> None:
        try:
            requests = receiver.receive()
        except (OSError, ValueError):
            self._clients.remove(client)
            self._selector.unregister(client)
            client.close()
            return
        for request, fds in requests:
            try:
                facts, reply_fds = self._answer(request, fds)
            except Exception as error:  # nothing may end the keeper
                for fd in fds:
                    os.close(fd)
                _send(client, {"type": "error", "message": str(error)})
            else:
                _send(client, {**facts, "type": "reply"}, reply_fds)

    def _answer(self, request: Message, fds: list[int]) -> tuple[Message, list[int]]:
        handle = request["handle"]
        match request["type"]:
            case "spawn":
                if len(fds) < request["fds"]:
                    raise OSError("too many open files")
                fds = fds or [os.open(os.devnull, os.O_RDONLY)]  # the daemon had no room for a ring
                kept = self._kept[handle] = _spawn(request, fds[0])
                return kept.facts, [kept.master]
            case "take":
                kept = self._kept[handle]
                return kept.facts, [kept.master, kept.memory]
            case "release":
                kept = self._kept.pop(handle)
                for fd in (kept.master, kept.memory, kept.slave):
                    os.close(fd)
                return {}, []
        raise ValueError("unknown request")

    def _reap(self, wakeups: int) -> None:
        os.read(wakeups, 4096)
        running = {k.facts["pid"]: k.facts for k in self._kept.values() if "status" not in k.facts}
        with contextlib.suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if facts := running.get(child[0]):
                    facts.update(status=os.waitstatus_to_exitcode(child[1]), ended=time.time())
                    for client in self._clients:
                        _send(client, {**facts, "type": "exit"})


def _main(path: str) -> None:
    """Return once the socket listens, leaving a detached process behind it."""
    listener = socket.socket(socket.AF_UNIX)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    listener.bind(path)
    os.chmod(path, 0o600)
    listener.listen()
    if os.fork():
        os._exit(0)
    os.setsid()
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # the null device; this ends the daemon's wait
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if sys.platform == "linux":
        # Orphans come to us, so none stays a zombie where there is no init to reap it.
        _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _Keeper(listener).run()


if __name__ == "__main__":
    _main(sys.argv[1])
