"""The keeper's loop: its clients, their requests and the terminals that it holds."""

import contextlib
import functools
import os
import selectors
import signal
import socket
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

import time
from collections.abc import Callable, Sequence

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.descriptors import Reserve
from orca_daemon.protocol.local.folder_watch import FolderWatch, let_deletion_finish
from orca_daemon.pty.keeper.exits import watch_exit
from orca_daemon.pty.keeper.listener import Listener
from orca_daemon.pty.keeper.spawning import open_slave, spawn
from orca_daemon.pty.keeper.wire import Message, Receiver, close_all, encode, send_descriptors

_FIRST_CONNECTION_SECONDS = 30
_ACCEPT_PAUSE_SECONDS = 0.05
_FULL_PAUSE_SECONDS = 0.005
_SPAWN_DESCRIPTORS = 6  # the most that either way of spawning opens for a moment


class _Terminal:
    def __init__(self, facts: Message, master: int, memory: int | None, slave: int | None = None) -> None:
        self.facts = facts
        self.master = master
        self.memory = os.open(os.devnull, os.O_RDONLY) if memory is None else memory
        self.slave = slave  # held so that a program may close its terminal and open /dev/tty again
        self.is_child = False
        self.exit_watch: int | None = None

    @property
    def running(self) -> bool:
        return "status" not in self.facts


def _send(peer: socket.socket, message: Message, fds: Sequence[int] = ()) -> None:
    data = encode(message, fds)
    with contextlib.suppress(OSError):  # a peer that has gone is dropped when we next read from it
        while True:
            try:
                return peer.sendall(send_descriptors(peer, data, fds))
            except BlockingIOError:
                time.sleep(_FULL_PAUSE_SECONDS)


class Keeper:
    def __init__(self, listener: Listener, version: int) -> None:
        self._reserve = Reserve(_SPAWN_DESCRIPTORS)
        self._listener = listener
        self._version = version
        self._selector = selectors.DefaultSelector()
        self._folder_watch: FolderWatch | None = None
        self._clients: dict[socket.socket, int | None] = {}  # with the daemon's pid, once it has claimed us
        self._terminals: dict[str, _Terminal] = {}
        # An older keeper that lost its socket. It is still the parent of the terminals that came from it.
        self._predecessor: socket.socket | None = None
        self._inherited: set[str] = set()

    def run(self) -> None:
        wakeups, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        self._on_readable(wakeups, lambda: self._on_signal(wakeups))
        self._on_readable(self._listener.socket.fileno(), self._accept)
        with contextlib.suppress(OSError):  # then a daemon asks for the socket when it misses it
            self._folder_watch = FolderWatch()
            self._on_readable(self._folder_watch.fileno(), self._on_folder_change)
            self._folder_watch.follow(self._listener.folder)
        first_deadline = time.monotonic() + _FIRST_CONNECTION_SECONDS
        while not self._clients and (left := first_deadline - time.monotonic()) > 0:
            self._step(left)
        while self._needed():
            self._step(None)
        self._listener.remove()

    def _on_readable(self, descriptor: int, callback: Callable[[], None]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, callback)

    def _step(self, timeout: float | None) -> None:
        for key, _ in self._selector.select(timeout):
            if self._selector.get_map().get(key.fd) is key:  # an earlier callback may have closed it
                key.data()

    def _in_use(self) -> bool:
        return bool(self._clients) or any(terminal.running for terminal in self._terminals.values())

    def _needed(self) -> bool:
        return self._in_use() or (bool(self._terminals) and self._listener.reachable)

    def _on_folder_change(self) -> None:
        assert self._folder_watch
        self._folder_watch.clear()
        if not self._listener.reachable:
            let_deletion_finish(self._listener.folder)
            if self._in_use() or os.path.isdir(self._listener.folder):
                with contextlib.suppress(OrcaError):
                    self._listen()

    def _listen(self) -> None:
        if self._listener.reachable:
            return
        earlier = self._listener.socket
        self._listener.open()
        self._selector.unregister(earlier)
        earlier.close()
        self._on_readable(self._listener.socket.fileno(), self._accept)
        if self._folder_watch:
            with contextlib.suppress(OSError):
                self._folder_watch.follow(self._listener.folder)

    def _accept(self) -> None:
        try:
            client, _ = self._listener.socket.accept()
        except OSError:
            time.sleep(_ACCEPT_PAUSE_SECONDS)  # out of descriptors, and the listener stays readable
            return
        client.setblocking(True)
        self._clients[client] = None
        self._on_readable(client.fileno(), functools.partial(self._serve, client, Receiver(client)))
        terminals = [terminal.facts for terminal in self._terminals.values()]
        _send(client, {"type": "hello", "version": self._version, "pid": os.getpid(), "terminals": terminals})

    def _serve(self, client: socket.socket, receiver: Receiver) -> None:
        try:
            requests = receiver.receive()
        except (OSError, ValueError):
            del self._clients[client]
            self._selector.unregister(client)
            client.close()
            return
        for request, fds in requests:
            try:
                reply, reply_fds = self._answer(client, request, fds)
            except Exception as error:  # nothing may end the keeper
                close_all(fds)
                _send(client, {"type": "error", "message": str(error)})
            else:
                _send(client, {**reply, "type": "reply"}, reply_fds)

    def _answer(self, client: socket.socket, request: Message, fds: list[int]) -> tuple[Message, list[int]]:
        if len(fds) < request["fds"]:
            raise OSError("the keeper has too many open files")
        match request["type"]:
            case "claim":
                self._clients[client] = None
                if rival := next(filter(None, self._clients.values()), None):
                    return {"daemon": rival}, []
                self._clients[client] = request["pid"]
            case "spawn":
                terminal = self._spawn(request, next(iter(fds), None))
                return terminal.facts, [terminal.master]
            case "take":
                terminal = self._terminals[request["handle"]]
                return terminal.facts, [terminal.master, terminal.memory]
            case "release":
                self._release(request["handle"])
            case "adopt":
                return self._adopt(request, *fds).facts, []
            case "inherit":
                self._inherit(socket.socket(fileno=fds[0]))
            case "listen":
                self._listen()
            case _:
                raise ValueError("unknown request")
        return {}, []

    def _spawn(self, request: Message, memory: int | None) -> _Terminal:
        if time.monotonic() > request.get("deadline", float("inf")):
            raise TimeoutError("the daemon has given up on this request")
        started = spawn(request, self._reserve)
        facts = {"handle": request["handle"], "pid": started.pid, "tty": started.tty}
        terminal = self._terminals[request["handle"]] = _Terminal(
            facts, started.master, memory, started.slave
        )
        terminal.is_child = True
        return terminal

    def _adopt(self, request: Message, master: int, memory: int | None = None) -> _Terminal:
        handle = request["facts"]["handle"]
        if handle in self._terminals:  # the daemon gave up waiting for the first answer
            self._release(handle)
        terminal = self._terminals[handle] = _Terminal(request["facts"], master, memory)
        if request["inherited"]:
            self._inherited.add(handle)
        else:
            self._watch_exit(terminal)
        return terminal

    def _watch_exit(self, terminal: _Terminal) -> None:
        """Only a parent learns an exit status, so that of an adopted terminal will be null."""
        facts = terminal.facts
        if not terminal.running:
            return
        try:
            terminal.exit_watch = watch_exit(facts["pid"])
            self._on_readable(terminal.exit_watch, lambda: self._note_exit(terminal, None))
            if os.getsid(facts["pid"]) != facts["pid"]:  # another process has the shell's id by now
                raise ProcessLookupError
        except ProcessLookupError:
            self._note_exit(terminal, None)
        except OSError:
            facts["unwatched"] = True  # with no slave held, the daemon sees the PTY close instead
        else:
            facts.pop("unwatched", None)
            with contextlib.suppress(OSError):
                terminal.slave = open_slave(facts["tty"])

    def _stop_watching(self, terminal: _Terminal) -> None:
        if terminal.exit_watch is not None:
            self._selector.unregister(terminal.exit_watch)
            os.close(terminal.exit_watch)
            terminal.exit_watch = None

    def _note_exit(self, terminal: _Terminal, status: int | None) -> None:
        self._stop_watching(terminal)
        terminal.facts.update(status=status, ended=time.time())
        for client in self._clients:
            _send(client, {**terminal.facts, "type": "exit"})

    def _release(self, handle: str) -> None:
        terminal = self._terminals.pop(handle)
        self._stop_watching(terminal)
        close_all(fd for fd in (terminal.master, terminal.memory, terminal.slave) if fd is not None)
        if handle in self._inherited:
            self._inherited.remove(handle)
            if self._predecessor:
                _send(self._predecessor, {"type": "release", "handle": handle})
                if not self._inherited:
                    self._leave_predecessor()

    def _on_signal(self, wakeups: int) -> None:
        os.read(wakeups, 4096)
        children = {t.facts["pid"]: t for t in self._terminals.values() if t.is_child and t.running}
        with contextlib.suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if terminal := children.get(child[0]):
                    self._note_exit(terminal, os.waitstatus_to_exitcode(child[1]))
        if self._terminals:
            with contextlib.suppress(OrcaError):
                self._listen()  # a daemon that finds no socket asks for it with SIGCHLD

    def _inherit(self, predecessor: socket.socket) -> None:
        predecessor.setblocking(False)  # a stuck predecessor must not make us stuck too
        self._predecessor = predecessor
        hear = functools.partial(self._hear_predecessor, Receiver(predecessor))
        self._on_readable(predecessor.fileno(), hear)
        if not self._inherited:
            self._leave_predecessor()

    def _hear_predecessor(self, receiver: Receiver) -> None:
        try:
            messages = receiver.receive()
        except (OSError, ValueError):
            self._leave_predecessor()
            return
        for message, fds in messages:
            close_all(fds)
            if message["type"] == "exit" and message["handle"] in self._inherited:
                self._note_exit(self._terminals[message["handle"]], message["status"])

    def _leave_predecessor(self) -> None:
        assert self._predecessor
        self._selector.unregister(self._predecessor)
        self._predecessor.close()
        self._predecessor = None
        while self._inherited:
            self._watch_exit(self._terminals[self._inherited.pop()])
