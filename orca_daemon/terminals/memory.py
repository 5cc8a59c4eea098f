"""The nameless file that the keeper holds for a terminal: its ring, and a few values beside it."""

import contextlib
import enum
import mmap
import os
import struct
import sys
import tempfile

from orca_daemon.terminals.ring import Ring

# The file is sparse, so the gaps cost nothing. The ring comes first and is the only part mapped.
_SLOT_SPAN = 2**32
_PLACE = struct.Struct("<QQ")  # where a slot's value starts, and its length
_PLACES = 24 * 1024  # in a gap of the ring's header, so that they share its pages


class Slot(enum.IntEnum):
    RECORD = 0
    CHECKPOINT = 1
    INPUT = 2
    PROMPT = 3


class Memory:
    """Without a descriptor this is private memory: there is a ring, and the slots keep nothing."""

    def __init__(self, descriptor: int | None, length: int) -> None:
        self.descriptor = descriptor
        self.mapped = mmap.mmap(-1 if descriptor is None else descriptor, length)

    @classmethod
    def create(cls, ring_size: int, *, shared: bool) -> "Memory":
        length = Ring.bytes_needed(ring_size)
        if not shared:
            return cls(None, length)
        if sys.platform == "linux" and hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("orca-ring")
        else:
            with tempfile.TemporaryFile() as file:
                descriptor = os.dup(file.fileno())
        try:
            os.ftruncate(descriptor, length)
            return cls(descriptor, length)
        except OSError:
            os.close(descriptor)
            raise

    @classmethod
    def open(cls, descriptor: int) -> "Memory":
        with mmap.mmap(descriptor, Ring.bytes_needed(0)) as header:
            size = Ring(header).size
        return cls(descriptor, Ring.bytes_needed(size))

    def load(self, slot: Slot) -> bytes:
        if self.descriptor is None or sys.platform == "win32":
            return b""
        start, length = _PLACE.unpack_from(self.mapped, _PLACES + slot * _PLACE.size)
        return os.pread(self.descriptor, length, start)

    def store(self, slot: Slot, value: bytes) -> None:
        """Replace a value whole, even if we are killed meanwhile. Out of space, the old one stays."""
        if self.descriptor is None or sys.platform == "win32":
            return
        place = _PLACES + slot * _PLACE.size
        first = (1 + 2 * slot) * _SLOT_SPAN
        start = first + _SLOT_SPAN if _PLACE.unpack_from(self.mapped, place)[0] == first else first
        with contextlib.suppress(OSError):
            if os.pwrite(self.descriptor, value, start) == len(value):
                # A system call, because a kill cannot cut a short one in half.
                os.pwrite(self.descriptor, _PLACE.pack(start, len(value)), place)

    def close_slots(self) -> None:
        """The ring stays readable for as long as anything refers to it."""
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None
