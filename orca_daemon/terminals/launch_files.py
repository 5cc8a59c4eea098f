"""The private files that carry prompt hooks, and commands that cannot be typed.

All but `folder` block, so they are called in a thread.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeVar

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import write_private
from orca_daemon.protocol.local.home import Home

T = TypeVar("T")

_MEMORY_FOLDER = "/dev/shm"


class LaunchFiles:
    def __init__(self, home: Home) -> None:
        self._root = Path(home.path("launch"))
        self._spare: dict[str, str] = {}  # folders elsewhere, made while the home's disk was full

    def folder(self, handle: str) -> str:
        return self._spare.get(handle) or str(self._root / handle)

    def write(
        self, handle: str, planned: T, files: Callable[[T], Mapping[str, str]], replan: Callable[[str], T]
    ) -> T:
        """Write what was planned for `folder(handle)`, or else what `replan` makes for another folder."""
        try:
            self._write(files(planned))
        except OrcaError as error:
            try:
                parent = _MEMORY_FOLDER if os.path.isdir(_MEMORY_FOLDER) else None
                if handle not in self._spare:
                    self._spare[handle] = tempfile.mkdtemp(prefix="orca-", dir=parent)
                planned = replan(self._spare[handle])
                self._write(files(planned))
            except (OSError, OrcaError):
                raise error from None
        return planned

    def _write(self, files: Mapping[str, str]) -> None:
        with contextlib.suppress(OSError):  # the write below reports it
            self._root.mkdir(0o700, exist_ok=True)
        for path, text in files.items():
            write_private(path, text.encode(errors="surrogateescape"), sync=False)

    def remove(self, paths: Collection[str]) -> None:
        for path in paths:
            with contextlib.suppress(OSError):
                os.unlink(path)

    def remove_all(self, handle: str) -> None:
        for folder in filter(None, (self._spare.pop(handle, None), str(self._root / handle))):
            shutil.rmtree(folder, ignore_errors=True)

    def keep_only(self, handles: Collection[str]) -> None:
        for folder in self._root.glob("*"):
            if folder.name not in handles:
                self.remove_all(folder.name)
