"""terminado, Jupyter's terminal server: Python, JSON text frames, and no screen."""

import contextlib
import json
import secrets
import sys
from pathlib import Path

from tests.benchmarks.hosts.host import Host
from tests.benchmarks.screen_workloads import COLS, ROWS
from tests.benchmarks.stream import WebSocketStream
from tests.benchmarks.websocket import TEXT

_BEFORE, _AFTER = b'["stdout", "', b'"]'


class TerminadoStream(WebSocketStream):
    def type(self, data):
        self.websocket.send(TEXT, json.dumps(["stdin", data.decode()]).encode())

    def output_in(self, opcode, payload):
        return payload[len(_BEFORE) : -len(_AFTER)] if payload.startswith(_BEFORE) else b""

    def unescape(self, output):
        return json.loads(b'"' + output + b'"').encode()


class Terminado(Host):
    name = "terminado"

    def start(self):
        self._path = "/" + secrets.token_hex()
        # With -P, `import terminado` there does not find this file.
        server = [sys.executable, "-P", Path(__file__).with_name("terminado_server.py")]
        self._port = self.launch(
            [*server, self._path, str(ROWS), str(COLS), *self.shell], self.listening_port
        )

    @contextlib.contextmanager
    def terminal(self):
        """On a busy machine the first prompt can come twice, and the second would end the next command."""
        with super().terminal() as stream:
            stream.enter("echo IN$((0))STEP")
            yield stream.until(b"IN0STEP").until()

    def open(self):
        return TerminadoStream(self._port, self._path)
