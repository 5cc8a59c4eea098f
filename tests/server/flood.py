"""Connections that send as much as the daemon will take, from a thread, and may read nothing."""

import contextlib
import json
import resource
import selectors
import socket
import ssl
import struct
import threading

from tests.support.transports import dial

_HEAD = "{} /rpc HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n"
_UPGRADE = (
    "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)
_UNCHECKED = ssl._create_unverified_context()
TEXT, BINARY, PING = 1, 2, 9


def _encoded(message):
    return message if isinstance(message, bytes) else json.dumps(message).encode()


def frame(message, kind=TEXT):
    size = len(payload := _encoded(message))
    length = bytes([0x80 | size]) if size < 126 else struct.pack(">BQ", 0xFF, size)
    return bytes([0x80 | kind]) + length + bytes(4) + payload


def posted(message):
    """With `TOKEN` in place of the token."""
    body = _encoded(message)
    return f"{_HEAD.format('POST', 'TOKEN')}Content-Length: {len(body)}\r\n\r\n".encode() + body


def connect(url, token=None):
    """With a token, the connection is a WebSocket."""
    connection = dial(url)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if url.startswith("https"):
        connection = _UNCHECKED.wrap_socket(connection)
    if token:
        connection.sendall((_HEAD.format("GET", token) + _UPGRADE).encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 101")
    return connection


class Flood(threading.Thread):
    """Each connection sends `data` once, or again and again."""

    def __init__(self, url, token, connections, data, *, repeat=True, read=False):
        super().__init__()
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
        self.connections = [connect(url, token) for _ in range(connections)]
        self.sent = 0
        self.under_way = threading.Event()  # each connection has sent something
        self._data = memoryview(data * (max(2**16 // len(data), 1) if repeat else 1))
        self._repeat = repeat
        self._reading = selectors.EVENT_READ if read else 0
        self._stopping = False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        self.join()
        for connection in self.connections:
            connection.close()

    def run(self):
        positions = {}
        with selectors.DefaultSelector() as selector:
            for connection in self.connections:
                connection.setblocking(False)
                selector.register(connection, selectors.EVENT_WRITE | self._reading)
            while not self._stopping:
                for key, events in selector.select(0.05):
                    try:
                        with contextlib.suppress(
                            BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError
                        ):
                            self._serve(selector, key.fileobj, events, positions)
                    except OSError:
                        selector.unregister(key.fileobj)
                if len(positions) == len(self.connections):
                    self.under_way.set()

    def _serve(self, selector, connection, events, positions):
        at = positions.setdefault(connection, 0)
        if events & selectors.EVENT_WRITE:
            count = connection.send(self._data[at : at + 2**16])
            self.sent += count
            positions[connection] = (at + count) % len(self._data)
            if not positions[connection] and not self._repeat:
                selector.unregister(connection)
                if self._reading:
                    selector.register(connection, self._reading)
        if events & selectors.EVENT_READ and not connection.recv(2**20):
            raise ConnectionResetError
