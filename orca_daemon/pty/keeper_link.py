"""The daemon's end of the connection to the keeper."""

import asyncio
import contextlib
import os
import socket
import subprocess
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections import deque
from collections.abc import Callable, Sequence

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import check_version
from orca_daemon.pty.keeper_wire import VERSION, Message, Receiver, encode

_HELLO_SECONDS = 20

Reply = tuple[Message, list[int]]


def start_keeper(path: str) -> None:
    """Blocks until the keeper listens on `path`."""
    # A keeper that carried a terminal's handle would be ended along with that terminal.
    env = {name: value for name, value in os.environ.items() if name not in ("ORCA_TERMINAL", "ORCA_TOKEN")}
    started = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", "-m", "orca_daemon.pty.keeper", path],
        env=env,
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )
    if started.returncode:
        cause = started.stderr.strip().rpartition("\n")[2]
        raise OrcaError("spawn_failed", f"The keeper process could not start: {cause}")


class KeeperLink:
    """The keeper answers in order, so replies need no ids. At most one request per terminal is queued."""

    def __init__(self, connection: socket.socket, on_lost: Callable[[], None]) -> None:
        self.pid = 0
        self.terminals: dict[str, Message] = {}  # what the keeper has said of each, by handle
        self.on_exit: dict[str, Callable[[], None]] = {}
        self.alive = True
        self._on_lost = on_lost
        self._connection = connection
        self._receiver = Receiver(connection)
        self._loop = asyncio.get_running_loop()
        self._hello: asyncio.Future[Reply] = self._loop.create_future()
        self._replies = deque([self._hello])
        self._outbox: deque[tuple[bytes, Sequence[int]]] = deque()
        self._loop.add_reader(connection.fileno(), self._receive)

    @classmethod
    async def connect(cls, path: str, on_lost: Callable[[], None]) -> "KeeperLink | None":
        """Return None if no keeper is there."""
        connection = socket.socket(socket.AF_UNIX)
        connection.setblocking(False)
        try:
            connection.connect(path)
        except (FileNotFoundError, ConnectionError):
            connection.close()
            return None
        link = cls(connection, on_lost)
        try:
            hello, _ = await asyncio.wait_for(link._hello, _HELLO_SECONDS)
            check_version(f"The keeper at {path}", hello["version"], VERSION)
        except ConnectionError:
            return None  # it was just leaving
        except TimeoutError:
            link.close()
            raise OrcaError("runtime_unavailable", f"The keeper at {path} does not answer.") from None
        except OrcaError:
            link.close()
            raise
        link.pid = hello["pid"]
        link.terminals = {facts["handle"]: facts for facts in hello["terminals"]} | link.terminals
        return link

    def request(self, message: Message, fds: Sequence[int] = ()) -> asyncio.Future[Reply]:
        """The reply fails with OSError. `fds` must stay open until it comes."""
        reply: asyncio.Future[Reply] = self._loop.create_future()
        if not self.alive:
            reply.set_exception(ConnectionError("the keeper has gone"))
            return reply
        self._replies.append(reply)
        self._outbox.append((encode(message, fds), fds))
        self._flush()
        return reply

    def release(self, handle: str) -> None:
        self.terminals.pop(handle, None)
        self.on_exit.pop(handle, None)
        self.request({"type": "release", "handle": handle}).add_done_callback(asyncio.Future.exception)

    async def drain(self) -> None:
        if self._replies:
            await asyncio.wait(self._replies, timeout=_HELLO_SECONDS)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._loop.remove_reader(self._connection.fileno())
            self._loop.remove_writer(self._connection.fileno())
            self._connection.close()
            for reply in self._replies:
                if not reply.done():
                    reply.set_exception(ConnectionError("the keeper has gone"))
            self._replies.clear()

    def _flush(self) -> None:
        self._loop.remove_writer(self._connection.fileno())
        # A broken connection shows up in `_receive` too, which deals with it.
        with contextlib.suppress(ConnectionError):
            while self._outbox:
                data, fds = self._outbox[0]
                try:
                    sent = (
                        socket.send_fds(self._connection, [data], fds) if fds else self._connection.send(data)
                    )
                except BlockingIOError:
                    self._loop.add_writer(self._connection.fileno(), self._flush)
                    return
                self._outbox[0] = (data[sent:], ())
                if sent == len(data):
                    self._outbox.popleft()

    def _receive(self) -> None:
        try:
            messages = self._receiver.receive()
        except BlockingIOError:
            return
        except OSError:
            self.close()
            self._on_lost()
            return
        for message, fds in messages:
            if "handle" in message:
                self.terminals.setdefault(message["handle"], {}).update(message)
            if message["type"] == "exit":
                if callback := self.on_exit.get(message["handle"]):
                    callback()
            elif (reply := self._replies.popleft()).cancelled():
                for fd in fds:
                    os.close(fd)
            elif message["type"] == "error":
                reply.set_exception(OSError(message["message"]))
            else:
                reply.set_result((message, fds))
