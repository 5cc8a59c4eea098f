"""Watching the home, and repairing it when something that a running daemon needs is deleted (POSIX)."""

import asyncio
import contextlib
import logging
import os
import socket
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections.abc import Callable

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.folder_watch import FolderWatch, let_deletion_finish
from orca_daemon.pty.interface import Backend
from orca_daemon.server.home_files import HomeFiles
from orca_daemon.server.listeners import Listeners

_RETRY_SECONDS = 2.0
_LOCK_TRIES = 5

_log = logging.getLogger(__name__)


class HomeGuard:
    """It sleeps until a file event. Only after a failure, or with no file events, does it use a timer."""

    def __init__(
        self,
        files: HomeFiles,
        listeners: Listeners,
        backend: Backend,
        warnings: list[str],
        stop_daemon: Callable[[], None],
    ) -> None:
        self.on_change: Callable[[], None] = lambda: None  # a file of the home may have changed
        self._files = files
        self._listeners = listeners
        self._backend = backend
        self._warnings = warnings
        self._stop_daemon = stop_daemon
        self._watch: FolderWatch | None = None
        self._failure: str | None = None
        self._failed_locks = 0
        self._changed = asyncio.Event()
        self._stopping = asyncio.Event()
        with contextlib.suppress(OSError):  # the system's limit on watchers may have been reached
            self._watch = FolderWatch()
            asyncio.get_running_loop().add_reader(self._watch.fileno(), self._on_event)
        files.hold_state()
        self._tasks = Tasks()
        self._tasks.start(self._run())

    async def stop(self) -> None:
        """Repair once more, so that the next daemon finds the home whole."""
        self._stopping.set()
        self._changed.set()
        await self._tasks.join()
        if self._watch:
            asyncio.get_running_loop().remove_reader(self._watch.fileno())
            self._watch.close()

    def _on_event(self) -> None:
        assert self._watch
        self._watch.clear()
        self._changed.set()

    async def _run(self) -> None:
        while not self._stopping.is_set():
            self._changed.clear()
            watching = await asyncio.to_thread(self._follow)
            await self._repair()
            if not self._stopping.is_set():
                self.on_change()  # also the first time, for an edit made before the watch began
            if not watching and not self._failure and await asyncio.to_thread(self._follow):
                continue  # the repair made the folder, and it may have changed again before it was watched
            if watching and not self._failure:
                await self._changed.wait()
                await asyncio.to_thread(self._settle)
            else:  # not on an event: a failed repair causes some itself
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), _RETRY_SECONDS)
        if self._failed_locks < _LOCK_TRIES:
            await self._repair()

    def _follow(self) -> bool:
        """Watch the folders that are there now, and return whether that worked."""
        if not self._watch:
            return False
        try:
            for folder in {self._files.home.folder, os.path.dirname(self._files.home.socket_path())}:
                self._watch.follow(folder)
        except (OSError, OrcaError):
            return False
        with contextlib.suppress(OSError):  # there may be no such folder yet
            self._watch.follow(os.path.dirname(self._files.home.config_file))
        return True

    def _settle(self) -> None:
        self._files.hold_state()
        if not self._stopping.is_set():
            let_deletion_finish(self._files.home.folder)

    def _restore_files(self) -> socket.socket | None:
        self._files.restore()
        return self._files.listen()

    async def _repair(self) -> None:
        try:
            if listener := await asyncio.to_thread(self._restore_files):
                _log.warning("The daemon's socket was deleted, and is back")
                self._listeners.replace_unix(listener)
        except OrcaError as error:
            self._report(f"The daemon's files were deleted and are not back yet. {error.message}")
            if error.data.get("reason") == "already_running":
                self._failed_locks += 1
                if self._failed_locks == _LOCK_TRIES:
                    _log.warning("Another daemon has taken the home, so this one stops")
                    self._stop_daemon()
                return
        else:
            self._report(None)
        self._failed_locks = 0
        await self._backend.repair()

    def _report(self, failure: str | None) -> None:
        if failure != self._failure:
            if self._failure:
                self._warnings.remove(self._failure)
            if failure:
                self._warnings.append(failure)
                _log.warning("%s", failure)
            self._failure = failure
