"""One file of a log's text, and the index beside it. docs/operations.md has the format.

The text is nothing but lines, for any tool to read. The index says which numbers they have. Text counts only
once the index lists it, so a crash between the two writes leaves a tail that the next start cuts off.
"""

import contextlib
import os
import struct
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from orca_daemon.protocol.local.files import check_version
from orca_daemon.screen import Stretch

VERSION = 1
_MAGIC = b"ORCL"
_HEADER = struct.Struct("<4sI")
_ENTRY = struct.Struct("<QQQQII")  # a stretch's since, first and end; its offset, size and CRC-32
_MAX_INDEX_BYTES = 2**20  # an index is read whole

_Entry = tuple[int, ...]


@dataclass(slots=True)
class Segment:
    folder: Path
    first: int  # the number of its first line, which is also its name
    text_bytes: int = 0
    index_bytes: int = 0

    @property
    def text_path(self) -> Path:
        return self.folder / f"{self.first:012}.log"

    @property
    def index_path(self) -> Path:
        return self.folder / f"{self.first:012}.index"

    @property
    def size(self) -> int:
        return self.text_bytes + self.index_bytes

    def is_full(self, limit: int) -> bool:
        return self.size >= limit or self.index_bytes >= _MAX_INDEX_BYTES

    def is_intact(self) -> bool:
        """Whether both files are as we left them."""
        return (_size(self.text_path), _size(self.index_path)) == (self.text_bytes, self.index_bytes)

    # Writing

    def append(self, stretches: Sequence[Stretch]) -> None:
        """Raises OSError, and then the files are as before."""
        entries, offset = [] if self.index_bytes else [_HEADER.pack(_MAGIC, VERSION)], self.text_bytes
        for since, first, end, text in stretches:
            entries.append(_ENTRY.pack(since, first, end, offset, len(text), zlib.crc32(text)))
            offset += len(text)
        mode = "ab" if self.index_bytes else "wb"
        try:
            # The index is made first, so that text with no index is always somebody else's doing.
            with _open(self.index_path, mode) as index:
                with _open(self.text_path, mode) as file:
                    file.write(b"".join([stretch.text for stretch in stretches]))
                index.write(b"".join(entries))
        except OSError:
            with contextlib.suppress(OSError):
                self._cut()
            raise
        self.text_bytes, self.index_bytes = offset, self.index_bytes + sum(map(len, entries))

    def sync(self) -> None:
        for path in self.text_path, self.index_path:
            with contextlib.suppress(FileNotFoundError), open(path, "r+b") as file:
                os.fsync(file.fileno())

    def remove(self) -> None:
        self.index_path.unlink(missing_ok=True)
        self.text_path.unlink(missing_ok=True)

    def _cut(self) -> None:
        if self.index_bytes:
            os.truncate(self.index_path, self.index_bytes)
            os.truncate(self.text_path, self.text_bytes)
        else:
            self.remove()

    # After a restart

    def measure(self) -> None:
        self.text_bytes, self.index_bytes = _size(self.text_path) or 0, _size(self.index_path) or 0

    def recover(self) -> int | None:
        """Cut off what a crash left half written. Return the number after the last line, if any is left.

        Raises OSError if a file is missing, and ValueError if the index is damaged.
        """
        entries = self._entries()
        if entries:
            with open(self.text_path, "rb") as file:
                while entries and not _read(file, entries[-1]):
                    entries.pop()
        self.text_bytes = entries[-1][3] + entries[-1][4] if entries else 0
        self.index_bytes = _HEADER.size + len(entries) * _ENTRY.size if entries else 0
        self._cut()
        return entries[-1][2] if entries else None

    # Reading, which may go on while another thread writes

    def read(self, start: int, stop: int, *, backwards: bool) -> Iterator[Stretch]:
        """The stretches with lines from `start` up to `stop`. Those that cannot be read are left out."""
        with contextlib.suppress(OSError, ValueError), open(self.text_path, "rb") as file:
            entries = self._entries()
            low = bisect_right(entries, start, key=itemgetter(2))
            entries = entries[low : bisect_left(entries, stop, key=itemgetter(1))]
            for entry in reversed(entries) if backwards else entries:
                if stretch := _read(file, entry):
                    yield stretch

    def _entries(self) -> list[_Entry]:
        data = self.index_path.read_bytes()
        if len(data) < _HEADER.size:
            return []
        magic, version = _HEADER.unpack_from(data)
        if magic != _MAGIC:
            raise ValueError("not an index")
        check_version(str(self.index_path), version, VERSION)
        whole = len(data) - (len(data) - _HEADER.size) % _ENTRY.size
        return list(_ENTRY.iter_unpack(data[_HEADER.size : whole]))


def segments_in(folder: Path) -> list[Segment]:
    """Oldest first, and not yet measured."""
    try:
        names = [name.partition(".") for name in os.listdir(folder)]
    except OSError:
        return []
    firsts = {int(stem) for stem, _, kind in names if stem.isdecimal() and kind in ("log", "index")}
    return [Segment(folder, first) for first in sorted(firsts)]


def _read(file: BinaryIO, entry: _Entry) -> Stretch | None:
    since, first, end, offset, size, checksum = entry
    # The bounds are for a damaged entry, which could ask for gigabytes.
    if not 0 < end - first <= size or (size > 2**20 and offset + size > os.fstat(file.fileno()).st_size):
        return None
    file.seek(offset)
    text = file.read(size)
    return Stretch(since, first, end, text) if len(text) == size and zlib.crc32(text) == checksum else None


def _open(path: Path, mode: str) -> BinaryIO:
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))  # type: ignore[return-value]


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except OSError:
        return None
