"""The keeper's protocol: JSON objects, each after its length (u32, big-endian), on a Unix socket.

A message's `fds` says how many descriptors travel with its first byte. A keeper outlives releases, so
a later daemon must keep speaking every released version. docs/operations.md lists the messages.

It uses `json` and not msgspec, which cannot carry the undecodable bytes that a path or a variable may hold.
"""

import array  # noqa: F401  (`socket.send_fds` imports it on first use)
import errno
import json
import os
import socket
import struct
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections.abc import Iterable, Sequence
from typing import Any

VERSION = 2

Message = dict[str, Any]

_LENGTH = struct.Struct(">I")
_MAX_FDS = 2


def encode(message: Message, fds: Sequence[int]) -> bytes:
    body = json.dumps({**message, "fds": len(fds)}).encode()
    return _LENGTH.pack(len(body)) + body


def send_descriptors(peer: socket.socket, data: bytes, fds: Sequence[int]) -> bytes:
    """Send `fds` with the start of a message, and return the rest. Raise BlockingIOError if there is no room.

    macOS takes descriptors only if the bytes that carry them fit into the peer's 8 KiB buffer at once. It
    does not wait for that, even on a blocking socket, but fails with EMSGSIZE.
    """
    try:
        return data[socket.send_fds(peer, [data[:1]], fds) :] if fds else data
    except OSError as error:
        if error.errno == errno.EMSGSIZE:
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN)) from None
        raise


def close_all(fds: Iterable[int]) -> None:
    for fd in fds:
        os.close(fd)


class Receiver:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._buffer = bytearray()
        self._fds: list[int] = []

    def receive(self) -> list[tuple[Message, list[int]]]:
        """Read once, and return the messages that are now whole.

        A message has fewer descriptors than it says if this process had no room for them.
        """
        data, fds, _, _ = socket.recv_fds(self._connection, 1 << 16, _MAX_FDS)
        if not data:
            raise ConnectionResetError
        self._buffer += data
        self._fds += fds
        for fd in fds:
            os.set_inheritable(fd, False)  # or every program started later would get it
        messages = []
        while len(self._buffer) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._buffer)[0]
            if len(self._buffer) < end:
                break
            message = json.loads(self._buffer[_LENGTH.size : end])
            count = message.get("fds", 0)
            messages.append((message, self._fds[:count]))
            del self._buffer[:end], self._fds[:count]
        return messages
