"""A client's view of one terminal, and the reading loop that every host is measured with."""

import os
import secrets
import select
import time

from tests.benchmarks.websocket import WebSocket
from tests.support.rpc import DEADLINE

# Letters and digits pass unchanged through each host's escaping, so we find the prompt without decoding.
# It is random because htop's recording holds the command lines of this machine.
PROMPT = b"READY" + secrets.token_hex(4).upper().encode()

_BUFFER = memoryview(bytearray(256 * 1024))


class Stream:
    """A subclass gives `type` and `disconnect`, and whatever takes its host's wrapping off the output."""

    def __init__(self, descriptor):
        self.descriptor = descriptor
        self.kept = None  # a list collects the output, still escaped
        self._unsearched = b""
        self._poll = select.poll()
        self._poll.register(descriptor, select.POLLIN)

    def unwrap(self, received):
        """Return the output in these bytes from the wire. This runs on the clock, so it only slices."""
        return bytes(received)

    def unescape(self, output):
        return output

    def pull(self):
        """Read once, and return the number of bytes."""
        if not self._poll.poll(DEADLINE * 1000):
            raise TimeoutError(f"{type(self).__name__} went silent after {self._unsearched[-200:]}")
        count = os.readv(self.descriptor, [_BUFFER])
        if not count:
            raise ConnectionError(f"{type(self).__name__} was closed by its host")
        output = self.unwrap(_BUFFER[:count])
        self._unsearched += output
        if self.kept is not None:
            self.kept.append(output)
        return count

    def passed(self, marker):
        """Say whether the marker has come, and forget the output up to it."""
        position = self._unsearched.find(marker)
        self._unsearched = self._unsearched[-len(PROMPT) if position < 0 else position + len(marker) :]
        return position >= 0

    def until(self, marker=PROMPT):
        while not self.passed(marker):
            self.pull()
        return self

    def enter(self, command):
        self.type(command.encode() + b"\r")

    def run(self, command):
        self.enter(command)
        self.until()

    def take_kept(self):
        kept, self.kept = self.kept, None
        return self.unescape(b"".join(kept))


class WebSocketStream(Stream):
    """A subclass gives `output_in(opcode, payload)`."""

    def __init__(self, port, path, *headers):
        self.websocket = WebSocket(port, path, headers)
        super().__init__(self.websocket.socket.fileno())

    def unwrap(self, received):
        return b"".join([self.output_in(*message) for message in self.websocket.messages(received)])

    def disconnect(self):
        self.websocket.socket.close()


def until_all(streams):
    """Read the streams side by side until each has shown the prompt."""
    waiting, poll = {stream.descriptor: stream for stream in streams}, select.poll()
    for descriptor in waiting:
        poll.register(descriptor, select.POLLIN)
    while waiting:
        ready = poll.poll(DEADLINE * 1000)
        assert ready, f"{len(waiting)} of {len(streams)} streams went silent"
        for descriptor, _ in ready:
            waiting[descriptor].pull()
            if waiting[descriptor].passed(PROMPT):
                poll.unregister(descriptor)
                del waiting[descriptor]


def milliseconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - started) * 1000
