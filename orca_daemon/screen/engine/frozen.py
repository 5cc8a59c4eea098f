"""Rows packed into bytes, for the history: a fraction of the memory, and safe for copies to share.

After the header come the row's `styles`, `marks` and `ends` as they are, and then its `text` as UTF-8.
Checkpoints store rows in this form, and compiled/frozen.pxd declares it too.
"""

import struct
from array import array

from orca_daemon.screen.engine.row import EMPTY, NONE, Row, from_cells, to_cells
from orca_daemon.screen.engine.style import SIZE

# entry; the width that the row had; how many ends and marks; wrapped, wiped and unreported
HEADER = struct.Struct("<qHHH???")
WRAPPED_AT = HEADER.size - 3


def freeze(row: Row, columns: int) -> bytes:
    ends, marks = row.ends, row.marks
    header = HEADER.pack(row.entry, columns, len(ends), len(marks), row.wrapped, row.wiped, row.unreported)
    return b"".join((header, row.styles, marks, ends, from_cells(row.text)[0].encode()))


def thaw(data: bytes) -> Row:
    entry, _, end_count, mark_count, wrapped, wiped, unreported = HEADER.unpack_from(data)
    marks_at = HEADER.size + (end_count + 1) * SIZE
    ends_at = marks_at + 4 * mark_count
    text_at = ends_at + 2 * end_count
    return Row(
        bytearray(data[HEADER.size : marks_at]),
        wrapped,
        entry,
        wiped,
        unreported,
        array("I", to_cells(data[text_at:].decode())[0]) if text_at < len(data) else NONE,
        array("H", data[ends_at:text_at]) if end_count else NONE,
        array("I", data[marks_at:ends_at]) if mark_count else NONE,
    )


def entry_of(data: bytes) -> int:
    return int.from_bytes(data[:8], "little", signed=True)


def width_of(data: bytes) -> int:
    return data[8] | data[9] << 8


def is_wrapped(data: bytes) -> bool:
    return data[WRAPPED_AT] != 0


def text_of(data: bytes) -> str:
    _, _, end_count, mark_count, _, _, _ = HEADER.unpack_from(data)
    text = data[HEADER.size + SIZE + (SIZE + 2) * end_count :]
    if mark_count or not text.isascii():
        return thaw(data).render()
    return text.decode().rstrip(EMPTY).replace(EMPTY, " ")
