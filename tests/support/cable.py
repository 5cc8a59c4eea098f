"""A network link on loopback that a test can cut, unplug or let go silent, from blocking code too."""

import contextlib
import socket
import threading
from urllib.parse import urlsplit

from tests.support.rpc import DEADLINE


class Cable:
    def __init__(self, url=None):
        self.target = url  # or the path of a Unix socket
        self.attempts = 0
        self.cut_after = None  # bytes from the host, on each connection
        self._plugged = True
        self._ends = set()
        self._silenced = set()
        self._changed = threading.Condition()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _end(self._listener)
        self.cut()

    def cut(self):
        with self._changed:
            while self._ends:
                _end(self._ends.pop())
            self._changed.notify_all()

    def unplug(self):
        self._plugged = False
        self.cut()

    def plug(self):
        self._plugged = True

    def silence(self):
        """The present connections carry nothing more, and neither end is told."""
        with self._changed:
            self._silenced |= self._ends

    def await_attempts(self, count):
        with self._changed:
            assert self._changed.wait_for(lambda: self.attempts >= count, DEADLINE)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                self._join(self._listener.accept()[0])

    def _join(self, near):
        with self._changed:
            self.attempts += 1
            self._changed.notify_all()
            by_path = str(self.target).startswith("/")
            far = socket.socket(socket.AF_UNIX if by_path else socket.AF_INET)
            if not self._plugged or far.connect_ex(
                self.target if by_path else ("127.0.0.1", urlsplit(self.target).port)
            ):
                _end(near, far)
                return
            self._ends |= {near, far}
        for arguments in ((near, far, None), (far, near, self.cut_after)):
            threading.Thread(target=self._copy, args=arguments, daemon=True).start()

    def _copy(self, source, sink, budget):
        with contextlib.suppress(OSError):
            while budget != 0 and (data := source.recv(min(budget or 65536, 65536))):
                with self._changed:
                    self._changed.wait_for(lambda: source not in self._silenced & self._ends)
                sink.sendall(data)
                budget = budget and budget - len(data)
        _end(source, sink)


def _end(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()
