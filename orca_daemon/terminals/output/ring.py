"""A terminal's recent output and resizes, in memory that a later daemon can pick up.

The daemon may be killed between any two instructions. So a change is written where nothing refers to
it yet, and takes effect when one byte flips between two copies of the state.
"""

import bisect
import copy
import mmap
import struct
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from orca_daemon.protocol.local.files import check_version

_MAGIC = b"ORCR"
_VERSION = 1

_IDENTITY = struct.Struct("<4sIQQ")  # magic, version, size, the offset of the first byte ever written
_CURRENT = _IDENTITY.size  # one byte: which state counts
_STATE = struct.Struct("<QQcH")  # end, number of resizes, last prompt mark, length of the filter's state
_STATES = (64, 4096)
_RESIZE = struct.Struct("<QHH")
_JOURNAL = 8192
HEADER_BYTES = _DATA = 32768
_SLACK = 128 * 1024  # room for the write in flight, so that it never touches bytes that still count

RESIZES_KEPT = 1024


class Resize(NamedTuple):
    offset: int
    cols: int
    rows: int


@dataclass(slots=True, eq=False)
class Cursor:
    """A reader's place: the next byte, and the next resize."""

    offset: int
    resize: int


class Image(Protocol):
    """A ring's bytes, laid out as they are in memory."""

    def __getitem__(self, stretch: slice, /) -> bytes: ...


class Ring:
    def __init__(self, memory: mmap.mmap, file: Image | None = None) -> None:
        """Open a ring that `create` has laid out. With `file`, `memory` holds only the header."""
        magic, version, size, origin = _IDENTITY.unpack_from(memory)
        if magic != _MAGIC:
            raise ValueError("not a ring")
        check_version("A running terminal's memory", version, _VERSION)
        self.size: int = size
        self._origin: int = origin
        self._memory = memory
        self._file = file
        self._capacity = self.size + _SLACK
        self._current = memory[_CURRENT]
        at = _STATES[self._current]
        end, resizes, last_mark, held = _STATE.unpack_from(memory, at)
        self.end: int = end
        self.resizes: int = resizes
        self.last_mark: bytes = last_mark
        self.dimensions = self.resize_at(resizes - 1)[1:]
        self.filter_state = memory[at + _STATE.size : at + _STATE.size + held]

    @staticmethod
    def bytes_needed(size: int) -> int:
        return _DATA + size + _SLACK

    @classmethod
    def create(cls, memory: mmap.mmap, size: int, cols: int, rows: int, origin: int = 0) -> "Ring":
        _IDENTITY.pack_into(memory, 0, _MAGIC, _VERSION, size, origin)
        _STATE.pack_into(memory, _STATES[0], origin, 0, b" ", 0)
        ring = cls(memory)
        ring.resize(cols, rows)
        return ring

    @property
    def start(self) -> int:
        return max(self._origin, self.end - self.size)

    def append(self, data: bytes, filter_state: bytes) -> None:
        """Commit output together with what the filter holds back after it."""
        at = self.end % self._capacity
        room = self._capacity - at
        if len(data) <= room:
            self._memory[_DATA + at : _DATA + at + len(data)] = data
        else:
            self._memory[_DATA + at : _DATA + self._capacity] = data[:room]
            self._memory[_DATA : _DATA + len(data) - room] = data[room:]
        self.end += len(data)
        self.filter_state = filter_state
        self._commit()

    def resize(self, cols: int, rows: int) -> None:
        _RESIZE.pack_into(self._memory, self._journal_place(self.resizes), self.end, cols, rows)
        self.resizes += 1
        self.dimensions = cols, rows
        self._commit()

    def _commit(self) -> None:
        self._current ^= 1
        at, held = _STATES[self._current], self.filter_state
        _STATE.pack_into(self._memory, at, self.end, self.resizes, self.last_mark, len(held))
        if held:
            self._memory[at + _STATE.size : at + _STATE.size + len(held)] = held
        self._memory[_CURRENT] = self._current

    def read(self, start: int, stop: int) -> bytes:
        image, at = self._file or self._memory, start % self._capacity
        beyond = at + stop - start - self._capacity
        if beyond <= 0:
            return image[_DATA + at : _DATA + at + stop - start]
        return image[_DATA + at : _DATA + self._capacity] + image[_DATA : _DATA + beyond]

    def tail(self, start: int, stop: int) -> bytes:
        """The last few kilobytes of that stretch, as far as the ring has them."""
        return self.read(min(stop, max(start, stop - 4096, self.start)), stop)

    @staticmethod
    def _journal_place(index: int) -> int:
        return _JOURNAL + index % (RESIZES_KEPT + 1) * _RESIZE.size

    def resize_at(self, index: int) -> Resize:
        """The resize of that number, or the oldest that is kept."""
        index = max(index, self.resizes - RESIZES_KEPT, 0)
        return Resize(*_RESIZE.unpack_from(self._memory, self._journal_place(index)))

    def seek(self, offset: int) -> Cursor | None:
        """A cursor that yields the size in force at `offset` first; None if `offset` is not in the ring."""
        kept = range(max(0, self.resizes - RESIZES_KEPT), self.resizes)
        after = bisect.bisect_right(kept, offset, key=lambda index: self.resize_at(index).offset)
        return Cursor(offset, kept[after - 1]) if after and self.start <= offset <= self.end else None

    def earliest(self) -> Cursor:
        cursor = self.seek(max(self.start, self.resize_at(0).offset))
        assert cursor
        return cursor

    def latest(self) -> Cursor:
        return Cursor(self.end, self.resizes)

    def run_end(self, cursor: Cursor) -> int:
        """Where the bytes after `cursor` stop: at the next resize, or the end."""
        return self.resize_at(cursor.resize).offset if cursor.resize < self.resizes else self.end

    def advance(self, cursor: Cursor, limit: int) -> Resize | bytes:
        """Step past the next resize, or up to `limit` bytes. Empty means that there is nothing to take."""
        stop = self.run_end(cursor)
        if cursor.resize < self.resizes and stop <= cursor.offset:
            cursor.resize = max(cursor.resize, self.resizes - RESIZES_KEPT) + 1
            return self.resize_at(cursor.resize - 1)._replace(offset=cursor.offset)
        stop = min(stop, cursor.offset + limit)
        data = self.read(cursor.offset, stop) if stop > cursor.offset else b""
        cursor.offset += len(data)
        return data

    # Once the program has ended

    @property
    def on_disk(self) -> bool:
        """If so, reading blocks and can raise OSError."""
        return self._file is not None

    def image(self) -> memoryview:
        """The part of the memory that is in use, to be written to a file."""
        return memoryview(self._memory)[: _DATA + min(self.end, self._capacity)]

    def frozen(self) -> "Ring":
        """A twin for a thread to read, whatever becomes of this one."""
        return copy.copy(self)

    def load_image(self) -> bytes:
        """Like `image`, but also from a file, which is not needed after that. Raises OSError."""
        image = (self._file or self._memory)[0 : _DATA + min(self.end, self._capacity)]
        self._file = image
        return image

    def continue_in(self, memory: mmap.mmap, size: int) -> "Ring":
        """Lay out a new ring with the same offsets, and as much of this one's output as fits."""
        cursor = self.seek(self.end - size) or self.earliest()
        _, cols, rows = self.resize_at(cursor.resize)
        cursor.resize += 1
        ring = Ring.create(memory, size, cols, rows, cursor.offset)
        while step := self.advance(cursor, _SLACK):
            ring.resize(step.cols, step.rows) if isinstance(step, Resize) else ring.append(step, b"")
        return ring

    def move_to(self, file: Image) -> None:
        """Read from a copy of `image()` from now on, and let go of the memory."""
        self._memory, self._file = header_memory(self._memory[:_DATA]), file

    def forget(self) -> None:
        """Drop all output, for a later daemon too, and let go of the memory. Offsets stay as they are."""
        self._origin = self.end
        _IDENTITY.pack_into(self._memory, 0, _MAGIC, _VERSION, self.size, self._origin)
        self._memory, self._file = header_memory(self._memory[:_DATA]), None


def header_memory(header: bytes = b"") -> mmap.mmap:
    """Memory for a ring that holds no output of its own."""
    memory = mmap.mmap(-1, HEADER_BYTES)
    memory.write(header)
    return memory
