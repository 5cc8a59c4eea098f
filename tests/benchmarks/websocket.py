"""The one WebSocket client for every host: blocking, with no compression, and close to free per frame."""

import base64
import os
import socket
import struct

from tests.support.rpc import DEADLINE

TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10
_FINAL = _MASKED = 0x80
_LONG_LENGTHS = {126: struct.Struct(">H"), 127: struct.Struct(">Q")}


class WebSocket:
    def __init__(self, port, path, headers=()):
        self.socket = socket.create_connection(("127.0.0.1", port), DEADLINE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._unparsed = bytearray()
        self._fragments = []
        request = [
            f"GET {path} HTTP/1.1",
            f"Host: 127.0.0.1:{port}",
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}",
            *headers,
        ]
        self.socket.sendall("\r\n".join([*request, "", ""]).encode())
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            # Peeking leaves the first frame in the socket, where `poll` sees it.
            seen = head + self.socket.recv(4096, socket.MSG_PEEK)
            assert seen != head, "the server closed during the handshake"
            head += self.socket.recv(len(b"".join(seen.partition(b"\r\n\r\n")[:2])) - len(head))
        assert head.startswith(b"HTTP/1.1 101"), head
        self.socket.settimeout(None)

    def send(self, opcode, payload):
        """Send under 64 KiB. The mask is zero, which costs us nothing and the server as much as any other."""
        size = len(payload)
        length = bytes([_MASKED | size]) if size < 126 else struct.pack(">BH", _MASKED | 126, size)
        self.socket.sendall(bytes([_FINAL | opcode]) + length + bytes(4) + payload)

    def messages(self, received):
        """Return the (opcode, payload) of each message that these bytes complete."""
        data, position, found = self._unparsed, 0, []
        data += received
        while (start := position + 2) <= len(data):
            first, size = data[position:start]
            if length := _LONG_LENGTHS.get(size):
                start += length.size
                if start > len(data):
                    break
                (size,) = length.unpack_from(data, position + 2)
            if start + size > len(data):
                break
            position = start + size
            opcode, payload = first & 0x0F, data[start:position]
            if opcode == CLOSE:
                raise ConnectionError(f"the server closed the WebSocket: {bytes(payload)}")
            if opcode == PING:
                self.send(PONG, payload)
            elif not first & _FINAL:
                self._fragments.append((opcode, payload))
            elif opcode:
                found.append((opcode, payload))
            else:
                opcodes, payloads = zip(*self._fragments, strict=True)
                found.append((opcodes[0], b"".join([*payloads, payload])))
                self._fragments.clear()
        del data[:position]
        return found
