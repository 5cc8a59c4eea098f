"""The private files that carry prompt hooks, and commands that cannot be typed.

All methods but `folder` block, so they are called in a thread.
"""

import contextlib
import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from orca_daemon.protocol.local.files import FOLDER_MODE, write_private
from orca_daemon.protocol.local.home import Home


class LaunchFiles:
    def __init__(self, home: Home) -> None:
        self._root = Path(home.path("launch"))

    def folder(self, handle: str) -> str:
        return str(self._root / handle)

    def write(self, files: Mapping[str, str]) -> None:
        with contextlib.suppress(OSError):  # the write below reports it
            self._root.mkdir(FOLDER_MODE, exist_ok=True)
        for path, text in files.items():
            write_private(path, text.encode(errors="surrogateescape"), sync=False)

    def remove(self, paths: Collection[str | Path]) -> None:
        for path in paths:
            with contextlib.suppress(OSError):
                os.unlink(path)

    def remove_all(self, handle: str) -> None:
        shutil.rmtree(self._root / handle, ignore_errors=True)

    def keep_only(self, handles: Collection[str]) -> None:
        """Remove what a crash left: the folders of other terminals, and half-written files."""
        for folder in self._root.glob("*"):
            if folder.name not in handles:
                self.remove_all(folder.name)
        self.remove(list(self._root.glob("*/.*.tmp")))
