"""The real daemon with its default settings. Every subscriber is binary and lossless."""

import json
from urllib.parse import urlsplit

from orca_daemon.protocol.wire import INPUT_HEADER, OUTPUT_HEADER
from tests.benchmarks.hosts.host import Host
from tests.benchmarks.screen_workloads import COLS, ROWS
from tests.benchmarks.stream import WebSocketStream
from tests.benchmarks.websocket import BINARY, TEXT
from tests.benchmarks.workloads import SCROLLBACK
from tests.support.daemon import Daemon
from tests.support.rpc import result_of


class OrcaStream(WebSocketStream):
    def __init__(self, port, token):
        super().__init__(port, "/rpc", f"Authorization: Bearer {token}")
        self.handles = []  # of the terminals made over this connection
        self._reply = None

    def call(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self._reply = None
        self.websocket.send(TEXT, json.dumps(request).encode())
        while self._reply is None:
            self.pull()
        return result_of(self._reply)

    def ask(self, verb, **params):
        return self.call(f"terminal.{verb}", terminal=self.handle, **params)

    def subscribe(self, handle):
        self.handle = handle
        subscribed = self.ask("subscribe", offset=0, encoding="binary", lossless=True)
        self._input_header = INPUT_HEADER.pack(subscribed["subscription"])
        return self

    def type(self, data):
        self.websocket.send(BINARY, self._input_header + data)

    def output_in(self, opcode, payload):
        if opcode == BINARY:
            return payload[OUTPUT_HEADER.size :]
        message = json.loads(payload)
        assert message.get("method") not in ("terminal.reset", "terminal.inputRejected"), message["method"]
        if "id" in message:
            self._reply = message
        return b""


class Orca(Host):
    name = "Orca"
    keeps_screens = True

    def __init__(self, folder):
        self.daemon = Daemon(folder)
        super().__init__(folder)
        self.daemon.env |= self.env

    def start(self):
        self.process = self.daemon.start().process
        self._address = urlsplit(self.daemon.url).port, self.daemon.token

    def stop(self):
        self.daemon.close()

    def restart(self, how):
        self.process.send_signal(how)
        self.process.wait()  # with a timeout it would poll, and add to the time
        self.process = self.daemon.resume().process

    def connect(self):
        return OrcaStream(*self._address)

    def open(self):
        return self.open_beside(self.connect())

    def open_beside(self, stream):
        stream.handles.append(stream.call("terminal.create", cols=COLS, rows=ROWS)["terminal"]["handle"])
        return stream.subscribe(stream.handles[-1])

    def close(self, stream):
        stream.disconnect()
        for handle in stream.handles:
            self.daemon.call("terminal.close", terminal=handle)

    def screen(self, stream):
        return stream.ask("read", screen=True)["lines"]

    def lines(self, stream):
        return stream.ask("read", limit=2 * SCROLLBACK)["lines"]

    def snapshot(self, stream):
        return stream.ask("snapshot")["ansi"]
