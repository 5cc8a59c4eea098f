"""The lock that gives a home to one daemon."""

import os
import sys
import time

import filelock

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import make_private_folder
from orca_daemon.protocol.local.home import Home, file_id, storage_error

_RETRY_SECONDS = 0.02


def already_running(home: Home) -> OrcaError:
    return OrcaError(
        "runtime_unavailable",
        f"A daemon is already running in {home.folder}. Run `orca stop`, or set another ORCA_HOME.",
        reason="already_running",
    )


def _lock_folder(folder: str) -> int | None:
    """Raises `BlockingIOError` if it is taken. None where a folder cannot be locked."""
    if sys.platform == "win32":  # where a locked file cannot be deleted
        return None
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        os.close(descriptor)
        if isinstance(error, BlockingIOError):
            raise
        return None  # NFS
    return descriptor


class HomeLock:
    """Two locks: on the folder, which holds even if the files in it are deleted, and on `daemon.lock`,
    which is all that older releases look at.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._file = filelock.FileLock(home.lock_file, timeout=0, mode=0o600, thread_local=False)
        self._folder: int | None = None
        self._folder_id: tuple[int, int] | None = None
        self._file_id: tuple[int, int] | None = None

    @property
    def same_folder(self) -> bool:
        """Whether the home is still the folder that was locked."""
        return self._folder_id is not None and file_id(self._home.folder) == self._folder_id

    @property
    def intact(self) -> bool:
        return self.same_folder and self._file.is_locked and file_id(self._home.lock_file) == self._file_id

    def acquire(self, seconds: float) -> None:
        """Take whichever lock is missing. Blocks, and raises `already_running` after `seconds`."""
        deadline = time.monotonic() + seconds
        while not self.intact:
            try:
                self._take()
            except (BlockingIOError, filelock.Timeout):
                if time.monotonic() >= deadline:
                    raise already_running(self._home) from None
                time.sleep(_RETRY_SECONDS)
            except OSError as error:
                raise storage_error(f"use {self._home.folder} as the home", error) from error

    def _take(self) -> None:
        self._file.release(force=True)
        if not self.same_folder:
            self.release()
            make_private_folder(self._home.folder)
            self._folder = _lock_folder(self._home.folder)
            self._folder_id = file_id(self._home.folder)
        self._file.acquire()
        self._file_id = file_id(self._home.lock_file)

    def release(self) -> None:
        self._file.release(force=True)
        if self._folder is not None:
            os.close(self._folder)
        self._folder = self._folder_id = None


def is_locked(home: Home) -> bool:
    """Whether a daemon has this home. It makes no file, so it also works in a home that is read-only."""
    try:
        if (folder := _lock_folder(home.folder)) is not None:
            os.close(folder)
        if os.path.exists(home.lock_file):
            with filelock.FileLock(home.lock_file, timeout=0, mode=0o600):
                pass
    except OSError as error:
        return isinstance(error, BlockingIOError | filelock.Timeout)
    return False
