"""The real daemon with its default settings. Every subscriber is binary and lossless."""

import itertools
import json
from urllib.parse import urlsplit

from orca_daemon.protocol.wire import INPUT_HEADER, OUTPUT_HEADER
from tests.benchmarks import usage
from tests.benchmarks.hosts.host import Host
from tests.benchmarks.screen_workloads import COLS, ROWS
from tests.benchmarks.stream import WebSocketStream
from tests.benchmarks.websocket import BINARY, TEXT
from tests.benchmarks.workloads import SCROLLBACK
from tests.support.daemon import Daemon
from tests.support.rpc import result_of
from tests.support.transports import request

_ids = itertools.count()


class OrcaStream(WebSocketStream):
    def __init__(self, port, token):
        super().__init__(port, "/rpc", f"Authorization: Bearer {token}")
        self.handles = []  # of the terminals made over this connection
        self._unanswered = 0
        self._result = None

    def send(self, method, **params):
        """Make a call without waiting for its reply."""
        self._unanswered += 1
        self.websocket.send(TEXT, json.dumps(request(method, next(_ids), **params)).encode())

    def await_replies(self):
        """Return the result that came last."""
        while self._unanswered:
            self.pull()
        return self._result

    def call(self, method, **params):
        self.send(method, **params)
        return self.await_replies()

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
            self._result = result_of(message)
            self._unanswered -= 1
        return b""


class Orca(Host):
    name = "Orca"
    keeps_screens = True

    def __init__(self, folder, config="", arguments=()):
        self.daemon = Daemon(folder)
        self.daemon.configure(config)
        self._arguments = arguments
        super().__init__(folder)
        self.daemon.env |= self.env

    def start(self):
        self.process = self.daemon.start(*self._arguments).process
        self.port, self._token = urlsplit(self.daemon.url).port, self.daemon.token

    def stop(self):
        self.daemon.close()

    def restart(self, how):
        self.process.send_signal(how)
        self.process.wait()  # with a timeout it would poll, and add to the time
        self.process = self.daemon.resume().process

    def connect(self):
        return OrcaStream(self.port, self._token)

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

    def private_memory(self):
        return usage.private_memory(self.process.pid, self.daemon.keeper().pid)


class PythonOrca(Orca):
    """The daemon as it runs where no compiler was found."""

    name = "Orca, Python engine"

    def start(self):
        self.daemon.env["ORCA_NO_EXTENSIONS"] = "1"
        super().start()
        assert self.daemon.call("status.get")["screenEngine"] == "python"
