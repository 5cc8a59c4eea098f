"""The nameless file that the keeper holds for a terminal: its ring, and a few values beyond it."""

import contextlib
import enum
import errno
import mmap
import os
import struct
import sys
import tempfile
import threading

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.output.ring import HEADER_BYTES, Ring
from orca_daemon.terminals.storage.record import Record

if sys.platform == "win32":
    map_file = mmap.mmap
else:
    from orca_daemon.terminals.storage.mapping import map_file

_PLACE = struct.Struct("<QQ")  # where a slot's value starts, and its length
_PLACES = 24 * 1024  # in a gap of the ring's header


class Slot(enum.IntEnum):
    RECORD = 0
    CHECKPOINT = 1
    INPUT = 2
    PROMPT = 3
    # The first release had none of these, and left their places empty.
    PROGRAM = 4
    NOTIFICATION = 5
    SENDS = 6
    PROMPTS = 7
    LAUNCH = 8
    COMMANDS = 9
    RUNS = 10


def describe_failure(error: OSError) -> str:
    too_large = error.errno == errno.EFBIG
    return "it would pass the limit on a file's size (`ulimit -f`)" if too_large else str(error.strerror)


class Memory:
    """Without a descriptor nothing is shared with the keeper, and the slots keep nothing."""

    __slots__ = ("_lock", "_places", "_ring_bytes", "_unusable", "_writing", "descriptor", "failures")

    def __init__(self, descriptor: int | None = None, ring_bytes: int = 0, header: bytes = b"") -> None:
        self.descriptor = descriptor
        self.failures: dict[str, str] = {}  # what is not kept, and why
        self._ring_bytes = ring_bytes
        self._places: list[tuple[int, int]] = [
            _PLACE.unpack_from(header, _PLACES + slot * _PLACE.size) if header else (0, 0) for slot in Slot
        ]
        self._unusable: int | None = None
        self._writing: list[tuple[int, int]] = []
        self._lock = threading.Lock()  # a checkpoint is stored from a thread

    @classmethod
    def create(cls, ring_size: int, *, shared: bool) -> tuple["Memory", mmap.mmap]:
        """Return the slots and the ring's memory. With no room for a file, the memory is private."""
        length, private = Ring.bytes_needed(ring_size), cls()
        if shared:
            try:
                with contextlib.ExitStack() as undo:
                    descriptor = _nameless_file()
                    undo.callback(os.close, descriptor)
                    os.ftruncate(descriptor, length)
                    mapped = map_file(descriptor, length)
                    undo.pop_all()
                    return cls(descriptor, length), mapped
            except OSError as error:
                private.failures["ring, offsets and queued input"] = describe_failure(error)
        try:
            return private, mmap.mmap(-1, length)
        except OSError as error:
            raise OrcaError(
                "spawn_failed", f"There is no memory for a ring of {ring_size:,} bytes (limits.ringBytes)."
            ) from error

    @classmethod
    def open(cls, descriptor: int) -> tuple["Memory", mmap.mmap]:
        with map_file(descriptor, HEADER_BYTES) as header:
            length = Ring.bytes_needed(Ring(header).size)
            return cls(descriptor, length, header[:]), map_file(descriptor, length)

    def load(self, slot: Slot) -> bytes:
        if self.descriptor is None or sys.platform == "win32":
            return b""
        start, length = self._places[slot]
        return os.pread(self.descriptor, length, start)

    def store(self, slot: Slot, value: bytes) -> None:
        """Replace a value whole, even if we are killed meanwhile. If that fails, the old one stays."""
        if self.descriptor is None or sys.platform == "win32":
            return
        place = self._find_room(len(value))
        try:
            written = 0
            while written < len(value):  # a short write does not say why, but the next one does
                written += os.pwrite(self.descriptor, memoryview(value)[written:], place[0] + written)
            # A system call, because a kill could come between two stores to the mapped memory.
            os.pwrite(self.descriptor, _PLACE.pack(*place), _PLACES + slot * _PLACE.size)
        except OSError as error:
            self.failures[slot.name.lower()] = describe_failure(error)
        else:
            self.failures.pop(slot.name.lower(), None)
            self._places[slot] = place
        finally:
            with self._lock:
                self._writing.remove(place)

    def store_record(self, record: Record) -> None:
        self.store(Slot.RECORD, msgspec.json.encode(record))

    def _find_room(self, length: int) -> tuple[int, int]:
        """Take the first gap that fits, which keeps the file short enough for a `ulimit -f`."""
        with self._lock:
            start = self._ring_bytes
            for taken, size in sorted(self._places + self._writing):
                if size and taken >= start + length:
                    break
                start = max(start, taken + size) if size else start
            self._writing.append((start, length))
        return start, length

    def free_ring(self) -> None:
        """Give the ring's pages back to the system, although the keeper holds the file."""
        if self.descriptor is not None and sys.platform == "linux":  # elsewhere the file is on disk
            with contextlib.suppress(OSError), map_file(self.descriptor, self._ring_bytes) as mapped:
                pages = self._ring_bytes // mmap.PAGESIZE * mmap.PAGESIZE
                first = max(HEADER_BYTES, mmap.PAGESIZE)
                mapped.madvise(mmap.MADV_REMOVE, first, pages - first)

    def keep_open(self, descriptor: int) -> None:
        """Own a descriptor that holds no ring. The back end may still use it, until the PTY is released."""
        self._unusable = descriptor

    def close(self) -> None:
        """The ring stays readable for as long as anything refers to it."""
        self.failures.clear()
        for descriptor in (self.descriptor, self._unusable):
            if descriptor is not None:
                os.close(descriptor)
        self.descriptor = self._unusable = None


def _nameless_file() -> int:
    if sys.platform == "linux" and hasattr(os, "memfd_create"):
        return os.memfd_create("orca-ring")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
