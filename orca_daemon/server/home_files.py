"""The files through which a running daemon holds its home and is found, and putting them back.

Everything here blocks.
"""

import contextlib
import os
import socket
import sys
from typing import BinaryIO

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import remove_unfinished_writes, write_private
from orca_daemon.protocol.local.home import Home, file_id, storage_error
from orca_daemon.protocol.local.lock import HomeLock
from orca_daemon.state.log import start_log

# A client that asks whether a daemon runs holds the lock for a moment.
LOCK_SECONDS = 1.0
_IDENTITY = ("identity.json", "tls.pem")
_RECORDS = ("service.json", "projects.json", "devices.json", "environments.json", "push.json")
_STATE = (*_IDENTITY, "config.toml", *_RECORDS)


class HomeFiles:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._lock = HomeLock(home)
        self._runtime = b""
        self._wiped = False  # the whole home has been deleted, and its state is not all back yet
        self._socket_id: tuple[int, int] | None = None
        self._held: dict[str, BinaryIO] = {}  # an open file can still be read after it is deleted

    def __enter__(self) -> "HomeFiles":
        try:
            self._lock.acquire(LOCK_SECONDS)
        except OrcaError:
            self._lock.release()
            raise
        start_log(self.home.log_file)
        remove_unfinished_writes(self.home.folder)
        remove_unfinished_writes(os.path.dirname(os.path.realpath(self.home.config_file)), shared=True)
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError, OrcaError):
            if self._socket_id and file_id(self.home.socket_path()) == self._socket_id:
                os.unlink(self.home.socket_path())
        for file in self._held.values():
            file.close()
        self._lock.release()

    def listen(self) -> socket.socket | None:
        """Return a new listener, unless the last one still has its file.

        We hold the lock, so whatever else is at the socket's path is left from a crash.
        """
        if sys.platform == "win32":
            return None
        from orca_daemon.protocol.local.sockets import listen_unix

        path = self.home.socket_path()
        if self._socket_id and file_id(path) == self._socket_id:
            return None
        try:
            listener = listen_unix(path)
        except OSError as error:
            raise storage_error(f"listen on {path}", error) from error
        self._socket_id = file_id(path)
        return listener

    def announce(self, url: str, token: str, warnings: list[str]) -> None:
        """Write `runtime.json`. It stays after a stop, so that a start on a full disk can reuse its block."""
        self._runtime = msgspec.json.encode({"version": 1, "url": url, "token": token, "pid": os.getpid()})
        try:
            write_private(self.home.runtime_file, self._runtime, sync=False)
        except OrcaError as error:
            warnings.append(error.message)
            with contextlib.suppress(OSError), open(self.home.runtime_file, "r+b") as file:
                file.write(self._runtime)
                file.truncate()
        if sys.platform == "win32":
            self._hold(self.home.runtime_file)  # there an open file cannot be deleted

    def restore(self) -> None:
        """Put back the lock, `runtime.json`, and all the state if the whole home was deleted.

        A state file that is deleted alone stays so: its owner may want to be rid of it.
        """
        emptied = not self._lock.intact and not os.path.exists(self.home.path("identity.json"))
        self._wiped |= emptied or not self._lock.same_folder
        self._lock.acquire(LOCK_SECONDS)
        if not os.path.exists(self.home.log_file):
            start_log(self.home.log_file)
        for path, file in list(self._held.items()):
            missing = not os.path.exists(path)
            # A second daemon that was refused a moment ago may have left an identity of its own.
            if self._wiped and (missing or os.path.basename(path) in _IDENTITY):
                file.seek(0)
                write_private(path, file.read())
            elif missing and self._lock.intact:
                self._held.pop(path).close()
        self._wiped = False
        self.hold_state()
        with contextlib.suppress(OSError), open(self.home.runtime_file, "rb") as file:
            if file.read() == self._runtime:
                return
        write_private(self.home.runtime_file, self._runtime, sync=False)

    def hold_state(self) -> None:
        """Open the newest version of each state file, and keep the last version of one that has gone."""
        if self._lock.same_folder and not self._wiped:
            for name in _STATE:
                self._hold(self.home.path(name))

    def _hold(self, path: str) -> None:
        with contextlib.suppress(OSError):
            earlier, self._held[path] = self._held.get(path), open(path, "rb", buffering=0)  # noqa: SIM115
            if earlier:
                earlier.close()
