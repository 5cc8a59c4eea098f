"""The journal: the output since a terminal's stored screen, so that a save need write only what is new.

It is a series of entries, each compressed and after its length (u32, big-endian). An entry says where in the
stream it starts, so one that a crash left from before the stored screen is passed over.
"""

import struct
import zlib
from collections.abc import Iterator

import msgspec

from orca_daemon.protocol.local.files import check_version
from orca_daemon.screen import Screen
from orca_daemon.terminals.output.ring import RESIZES_KEPT, Cursor, Resize, Ring
from orca_daemon.terminals.output.screen import feed
from orca_daemon.terminals.storage.record import Checkpoint

VERSION = 1
_LENGTH = struct.Struct(">I")


class _Versioned(msgspec.Struct, rename="camel"):
    version: int


class Entry(_Versioned):
    offset: int
    resize: int
    last_output: float | None
    steps: list[bytes | tuple[int, int]]  # output, or a new size as columns and rows


def entry_since(ring: Ring, start: Cursor, last_output: float | None) -> Entry | None:
    """None if the ring no longer has all that came after `start`."""
    if start.offset < ring.start or start.resize < ring.resizes - RESIZES_KEPT:
        return None
    entry, cursor = (
        Entry(VERSION, start.offset, start.resize, last_output, []),
        Cursor(start.offset, start.resize),
    )
    while step := ring.advance(cursor, ring.size):
        entry.steps.append((step.cols, step.rows) if isinstance(step, Resize) else step)
    return entry


def encode(entry: Entry) -> bytes:
    body = zlib.compress(msgspec.msgpack.encode(entry), 1)
    return _LENGTH.pack(len(body)) + body


def replay(journal: bytes, screen: Screen, place: Checkpoint, where: str) -> None:
    """Bring `screen` up to date, and move `place`, which says where it stands, along with it."""
    for entry in _entries(journal, where):
        if (entry.offset, entry.resize) != (place.offset, place.resize):
            continue
        for step in entry.steps:
            if isinstance(step, bytes):
                feed(screen, step)
                place.offset += len(step)
            else:
                screen.resize(*step)
                place.resize += 1
        place.last_output = entry.last_output


def _entries(journal: bytes, where: str) -> Iterator[Entry]:
    """An entry that cannot be read ends the journal: a power cut may have come in the middle of it."""
    at = 0
    try:
        while at < len(journal):
            start = at + _LENGTH.size
            at = start + _LENGTH.unpack_from(journal, at)[0]
            body = zlib.decompress(journal[start:at])
            check_version(where, msgspec.msgpack.decode(body, type=_Versioned).version, VERSION)
            yield msgspec.msgpack.decode(body, type=Entry)
    except (struct.error, zlib.error, msgspec.DecodeError):
        return
