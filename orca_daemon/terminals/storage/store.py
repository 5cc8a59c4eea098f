"""The `terminals` folder. docs/operations.md describes its files.

Every method blocks, so it is called in a thread. Those that write raise `storage_failed`.
"""

import contextlib
import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import DamagedFileError, read_versioned, set_aside, write_private
from orca_daemon.protocol.local.home import Home
from orca_daemon.screen import Engine, Screen
from orca_daemon.terminals.logs.files import Logs
from orca_daemon.terminals.output.ring import HEADER_BYTES, Ring, header_memory
from orca_daemon.terminals.storage import journal, launch
from orca_daemon.terminals.storage.commands import Commands
from orca_daemon.terminals.storage.launch_files import LaunchFiles
from orca_daemon.terminals.storage.record import VERSION, Checkpoint, Record, decode_checkpoint

_CONTENTS = ("screen", "journal", "ring", "launch", "commands")


@dataclass(frozen=True, slots=True)
class RingFile:
    """It is opened for each read, so that an exited terminal holds no descriptor."""

    path: Path

    def __getitem__(self, stretch: slice) -> bytes:
        with open(self.path, "rb") as file:
            file.seek(stretch.start)
            if len(data := file.read(stretch.stop - stretch.start)) < stretch.stop - stretch.start:
                raise OSError("the file has been cut short")
        return data


class Store:
    def __init__(self, home: Home, *, keep_contents: bool) -> None:
        self.keep_contents = keep_contents
        self.notices: list[str] = []  # of damage that was found, for `status.get`
        self.launch_files = LaunchFiles(home)
        self._folder = Path(home.path("terminals"))
        self.logs = Logs(self._folder)

    def _path(self, handle: str, kind: str) -> Path:
        return self._folder / f"{handle}.{kind}"

    # Records

    def load_records(self) -> dict[str, Record]:
        records = {}
        for path in self._folder.glob("*.json"):
            try:
                record = read_versioned(str(path), Record, VERSION)
                if record and record.handle != path.stem:
                    raise set_aside(str(path), "it is another terminal's")
            except DamagedFileError as error:
                self.notices.append(error.message)
            else:
                if record:
                    records[record.handle] = record
        return records

    def write_record(self, handle: str, record: bytes, *, sync: bool) -> None:
        write_private(str(self._path(handle, "json")), record, sync=sync)

    # Launches

    def load_launch(self, handle: str) -> launch.StoredLaunch | None:
        try:
            return read_versioned(str(self._path(handle, "launch")), launch.StoredLaunch, launch.VERSION)
        except DamagedFileError as error:
            self.notices.append(error.message)
            return None

    def write_launch(self, handle: str, stored: bytes, *, sync: bool) -> None:
        write_private(str(self._path(handle, "launch")), stored, sync=sync)

    # Screens

    def load_screen(
        self, handle: str, scrollback: int, engine: Engine, *, vetted: bool = False
    ) -> tuple[Checkpoint, Screen] | None:
        """Return the screen with its journal applied, and where it then stands."""
        path, journal_path = self._path(handle, "screen"), self._path(handle, "journal")
        try:
            packed = path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:  # such as no free descriptor, which says nothing against the file
            raise OrcaError("storage_failed", f"Could not read {path}: {error.strerror}.") from error
        try:
            checkpoint = decode_checkpoint(zlib.decompress(packed), str(path))
            screen = Screen.restore(checkpoint.screen, scrollback, engine, vetted=vetted)
        except (ValueError, zlib.error, msgspec.DecodeError) as error:
            self.notices.append(set_aside(str(path), error).message)
            return None
        with contextlib.suppress(OSError):
            journal.replay(journal_path.read_bytes(), screen, checkpoint, str(journal_path))
        return checkpoint, screen

    def write_screen(self, handle: str, checkpoint: bytes) -> None:
        write_private(str(self._path(handle, "screen")), zlib.compress(checkpoint, 1))
        _remove(self._path(handle, "journal"))

    def extend_journal(self, handle: str, entry: journal.Entry) -> None:
        path = self._path(handle, "journal")
        try:
            self._path(handle, "screen").stat()  # without it the journal would be of no use
            with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(journal.encode(entry))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise OrcaError("storage_failed", f"Could not write {path}: {error.strerror}.") from error

    # Commands

    def load_commands(self, handle: str) -> Commands:
        path = self._path(handle, "commands")
        try:
            return Commands.decode(zlib.decompress(path.read_bytes()), str(path))
        except FileNotFoundError:
            pass
        except OSError as error:
            self.notices.append(f"Could not read {path}: {error.strerror}.")
        except (zlib.error, msgspec.DecodeError) as error:
            self.notices.append(set_aside(str(path), error).message)
        return Commands()

    def write_commands(self, handle: str, commands: bytes) -> None:
        write_private(str(self._path(handle, "commands")), zlib.compress(commands, 1))

    # The rings of terminals that have ended

    def write_ring(self, handle: str, image: memoryview) -> RingFile:
        write_private(str(path := self._path(handle, "ring")), image)
        return RingFile(path)

    def remove_ring(self, handle: str) -> None:
        _remove(self._path(handle, "ring"))

    def load_ring(self, handle: str) -> Ring | None:
        file = RingFile(self._path(handle, "ring"))
        try:
            return Ring(header_memory(file[0:HEADER_BYTES]), file)
        except OSError:
            return None
        except (ValueError, IndexError) as error:
            self.notices.append(set_aside(str(file.path), error).message)
            return None

    # A note that a terminal's output is being replayed. One that is found later tells of a crash.

    def was_restoring(self, handle: str) -> bool:
        return self._path(handle, "restoring").exists()

    def note_restoring(self, handle: str, restoring: bool) -> None:
        path = self._path(handle, "restoring")
        with contextlib.suppress(OSError):
            path.touch(0o600) if restoring else path.unlink()

    # Removing

    def remove_contents(self, handle: str = "*") -> None:
        for kind in _CONTENTS:
            for path in self._folder.glob(f"{handle}.{kind}*"):
                _remove(path)

    def remove(self, handle: str) -> None:
        self.launch_files.remove_all(handle)
        # The record goes first, so that a crash leaves only files that the next start removes.
        for kind in ("json", *_CONTENTS, "restoring"):
            _remove(self._path(handle, kind))
        self.logs.remove(handle)
        if self.notices:
            for aside in self._folder.glob(f"{handle}.*"):
                _remove(aside)

    def remove_leftovers(self) -> None:
        """Remove half-written files, and contents whose terminal has no record, not even a damaged one."""
        paths = list(self._folder.glob("*"))
        recorded = {path.name.partition(".")[0] for path in paths if ".json" in path.name}
        self.logs.keep_only(recorded)
        for path in paths:
            if path.suffix == ".tmp" or (path.suffix[1:] in _CONTENTS and path.stem not in recorded):
                _remove(path)


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)
