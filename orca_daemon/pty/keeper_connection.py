"""The daemon's connection to one keeper."""

import asyncio
import contextlib
import socket
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

import time
from collections import deque
from collections.abc import Callable, Sequence

from orca_daemon.protocol.local.home import file_id
from orca_daemon.pty.keeper.wire import Message, Receiver, close_all, encode, send_descriptors

ANSWER_SECONDS = 5.0

Reply = tuple[Message, list[int]]


def _discard(reply: asyncio.Future[Reply]) -> None:
    if not reply.exception():
        close_all(reply.result()[1])


class KeeperConnection:
    """The keeper answers in order, so replies need no ids.

    A request fails with `TimeoutError` if the keeper is stuck, `ConnectionError` if it has gone, and
    another `OSError` if it refuses.
    """

    def __init__(self, path: str, on_exit: Callable[[Message], None], on_lost: Callable[[], None]) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.setblocking(False)
        try:
            self._socket.connect(path)
        except OSError as error:
            self._socket.close()
            if isinstance(error, BlockingIOError):  # its backlog is full
                raise TimeoutError from None
            raise
        self.pid = self.version = 0  # until `greet`
        self.alive = True
        self._path = path
        self._on_exit = on_exit
        self._on_lost = on_lost
        self._receiver = Receiver(self._socket)
        self._loop = asyncio.get_running_loop()
        self._replies: deque[asyncio.Future[Reply]] = deque()
        self._silent_since = 0.0
        self._unsent = bytearray()
        self._hello = self._expect()
        self.note_socket()
        self.set_reading(True)

    async def greet(self) -> Message:
        """Return the keeper's `hello`."""
        hello, _ = await self._answer(self._hello)
        self.pid, self.version = hello.get("pid", 0), hello["version"]
        return hello

    def fileno(self) -> int:
        return self._socket.fileno()

    def note_socket(self) -> None:
        """Remember that the file at the socket's path is this keeper's."""
        self._socket_id = file_id(self._path)

    @property
    def reachable(self) -> bool:
        """Whether the next daemon would find this keeper."""
        return self._socket_id is not None and file_id(self._path) == self._socket_id

    @property
    def overdue(self) -> bool:
        return bool(self._replies) and time.monotonic() - self._silent_since >= ANSWER_SECONDS

    async def call(self, message: Message, fds: Sequence[int] = ()) -> Reply:
        """One at a time. The keeper is told when we will stop waiting, in `deadline`."""
        await self.drain()  # so that `fds` leave now: after a timeout the caller may close them
        if not self.alive:
            raise ConnectionResetError("the keeper has died")
        data = encode({**message, "deadline": time.monotonic() + ANSWER_SECONDS}, fds)
        try:
            rest = send_descriptors(self._socket, data, fds)  # there is room: the keeper has read all else
        except ConnectionError:
            self._lose()
            raise
        return await self._answer(self._enqueue(rest))

    async def _answer(self, reply: asyncio.Future[Reply]) -> Reply:
        try:
            await self._wait_for(reply)
        except BaseException:
            reply.add_done_callback(_discard)
            raise
        return reply.result()

    def tell(self, message: Message) -> asyncio.Future[Reply]:
        """Queue a request whose answer does not matter, however long the keeper takes to read it."""
        reply = self._enqueue(encode(message, ()))
        reply.add_done_callback(_discard)
        return reply

    async def drain(self) -> None:
        while self._replies:
            await self._wait_for(self._replies[-1])

    def set_reading(self, reading: bool) -> None:
        if self.alive and reading:
            self._loop.add_reader(self.fileno(), self._receive)
        elif self.alive:
            self._loop.remove_reader(self.fileno())

    def close(self) -> None:
        if self.alive:
            self.set_reading(False)
            self.alive = False
            self._loop.remove_writer(self.fileno())
            self._socket.close()
            while self._replies:
                self._replies.popleft().set_exception(ConnectionResetError("the keeper has died"))

    def _lose(self) -> None:
        self.close()
        self._on_lost()

    def _expect(self) -> asyncio.Future[Reply]:
        if not self._replies:
            self._silent_since = time.monotonic()
        self._replies.append(self._loop.create_future())
        return self._replies[-1]

    async def _wait_for(self, reply: asyncio.Future[Reply]) -> None:
        """Wait for as long as the keeper keeps answering the requests ahead of this one."""
        while not reply.done():
            if self.overdue:
                self._receive()  # the daemon may be the one that was held up
                if self.overdue:
                    raise TimeoutError
            else:
                await asyncio.wait([reply], timeout=self._silent_since + ANSWER_SECONDS - time.monotonic())

    def _enqueue(self, data: bytes) -> asyncio.Future[Reply]:
        reply = self._expect()
        self._unsent += data
        self._flush()
        return reply

    def _flush(self) -> None:
        # A broken connection shows up in `_receive` too, which deals with it.
        with contextlib.suppress(OSError):
            if self._unsent:
                del self._unsent[: self._socket.send(self._unsent)]
        if self._unsent:
            self._loop.add_writer(self.fileno(), self._flush)
        else:
            self._loop.remove_writer(self.fileno())

    def _receive(self) -> None:
        try:
            messages = self._receiver.receive()
        except BlockingIOError:
            return
        except OSError:
            self._lose()
            return
        self._silent_since = time.monotonic()
        for message, fds in messages:
            kind = message.pop("type")
            message.pop("fds", None)
            if kind == "exit":
                self._on_exit(message)
            elif kind == "error":
                self._replies.popleft().set_exception(OSError(message["message"]))
            else:
                self._replies.popleft().set_result((message, fds))
