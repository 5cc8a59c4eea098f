"""The keeper's listening socket, which it makes again when its file is deleted."""

import contextlib
import os
import socket
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home, file_id, storage_error
from orca_daemon.protocol.local.sockets import listen_unix


class Listener:
    socket: socket.socket

    def __init__(self, path: str, home: str | None) -> None:
        self.folder = os.path.dirname(path)
        self._path = path
        self._home = home
        self._id: tuple[int, int] | None = None

    @property
    def reachable(self) -> bool:
        return self._id is not None and file_id(self._path) == self._id

    def open(self) -> None:
        """Listen with a new `socket`. The earlier one is the caller's to close."""
        try:
            if self._home:
                Home(self._home).socket_path("keeper")  # makes and checks a deep home's folder under /tmp
            if self._answers():
                raise OrcaError("runtime_unavailable", f"Another keeper listens on {self._path}.")
            self.socket = listen_unix(self._path)
        except OSError as error:
            raise storage_error(f"listen on {self._path}", error) from error
        self._id = file_id(self._path)

    def _answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            return probe.connect_ex(self._path) == 0

    def remove(self) -> None:
        if self.reachable:
            with contextlib.suppress(OSError):
                os.unlink(self._path)
