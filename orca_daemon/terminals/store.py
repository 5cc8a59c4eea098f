"""Terminals on disk: a record and a screen each.

Everything here blocks, so it is called in a thread.
"""

import contextlib
import os
import zlib
from pathlib import Path

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import DamagedFileError, read_versioned, set_aside, write_private
from orca_daemon.protocol.local.home import Home
from orca_daemon.screen import Screen
from orca_daemon.terminals.launch_files import LaunchFiles
from orca_daemon.terminals.record import VERSION, Checkpoint, Record, decode_checkpoint


class Store:
    def __init__(self, home: Home) -> None:
        self.keep_contents = True
        self.damage: list[str] = []
        self.failure: str | None = None  # of the latest write
        self._folder = Path(home.path("terminals"))
        self.launch_files = LaunchFiles(home)

    def load_records(self) -> dict[str, Record]:
        for unfinished in self._folder.glob(".*.tmp"):
            _remove(unfinished)
        records = {}
        for path in self._folder.glob("*.json"):
            try:
                record = read_versioned(str(path), Record, VERSION)
                if record and record.handle != path.stem:
                    raise set_aside(str(path), "it is another terminal's")
            except DamagedFileError as error:
                self.damage.append(error.message)
            else:
                if record:
                    records[record.handle] = record
        return records

    def load_screen(self, handle: str, scrollback: int) -> tuple[Checkpoint, Screen] | None:
        path = self._folder / f"{handle}.screen"
        try:
            checkpoint = decode_checkpoint(zlib.decompress(path.read_bytes()), str(path))
            return checkpoint, Screen.restore(checkpoint.screen, scrollback)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, zlib.error, msgspec.DecodeError) as error:
            self.damage.append(set_aside(str(path), error).message)
            return None

    def write(self, handle: str, record: bytes | None, checkpoint: bytes | None, *, sync: bool) -> bool:
        """Write what is given. A failure becomes a warning, because the terminal works without the disk."""
        try:
            if checkpoint and self.keep_contents:
                write_private(str(self._folder / f"{handle}.screen"), zlib.compress(checkpoint, 1), sync=sync)
            if record:
                write_private(str(self._folder / f"{handle}.json"), record, sync=sync)
        except OrcaError as error:
            self.failure = f"Terminals keep working, but would not be readable after a reboot. {error}"
            return False
        self.failure = None
        return True

    def remove_contents(self) -> None:
        for path in self._folder.glob("*.screen*"):
            _remove(path)

    def remove(self, handle: str) -> None:
        self.launch_files.remove_all(handle)
        for path in (f"{handle}.screen", f"{handle}.json"):
            _remove(self._folder / path)
        if self.damage:
            for aside in self._folder.glob(f"{handle}.*"):
                _remove(aside)


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)
