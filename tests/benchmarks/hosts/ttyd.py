"""ttyd: a C relay with one terminal to a connection, and no screen."""

import json
import secrets

from tests.benchmarks.hosts.host import Host
from tests.benchmarks.screen_workloads import COLS, ROWS
from tests.benchmarks.stream import WebSocketStream
from tests.benchmarks.websocket import BINARY
from tests.support.programs import need

_DATA = b"0"  # the first byte of input and of output


class TtydStream(WebSocketStream):
    def type(self, data):
        self.websocket.send(BINARY, _DATA + data)

    def output_in(self, opcode, payload):
        return payload[1:] if payload.startswith(_DATA) else b""


class Ttyd(Host):
    name = "ttyd"

    def start(self):
        self._path = "/" + secrets.token_hex()  # so that no web page can reach the shell
        options = ["--interface", "127.0.0.1", "--port", "0", "--base-path", self._path, "--writable"]
        quiet = ["--debug", "1", "--ping-interval", "3600"]
        self._port = self.launch([need("ttyd"), *options, *quiet, *self.shell], self.listening_port)

    def open(self):
        stream = TtydStream(self._port, f"{self._path}/ws", "Sec-WebSocket-Protocol: tty")
        stream.websocket.send(BINARY, json.dumps({"columns": COLS, "rows": ROWS}).encode())
        return stream
