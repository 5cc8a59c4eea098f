"""Reading checkpoints of version 1, which had one MessagePack value and a style for every cell.

A style was an integer of any size: the same 90 bits of rendition as now, then a 64-bit hash of the
hyperlink's target, then the cell's combining marks as UTF-8.
"""

import hashlib
import itertools
from array import array
from typing import Any

import msgspec

from orca_daemon.protocol.wire import MAX_COLS
from orca_daemon.screen.checkpoint.checks import require
from orca_daemon.screen.checkpoint.state import Count, State, X
from orca_daemon.screen.engine.frozen import freeze
from orca_daemon.screen.engine.row import MAX_MARKS, PLAIN, Row, to_cells
from orca_daemon.screen.engine.style import LINK_AT, RENDITION, pack

_MARKS_AT = LINK_AT + 64


class _Row(msgspec.Struct, array_like=True):
    fill: int  # the style of the cells past `styles`
    wrapped: bool
    text: str
    styles: list[int]
    marked: bool
    entry: int
    wiped: bool
    unreported: bool


class _Page(msgspec.Struct):
    rows: list[bytes]
    history: list[bytes]
    saved: tuple[X, Count, int, str]


class _Changed(msgspec.Struct):
    """The fields that version 2 holds in another form."""

    columns: X
    main: _Page
    alternate: _Page
    pen: str
    links: list[str]


_decode_row = msgspec.msgpack.Decoder(_Row).decode
_decode_runs = msgspec.msgpack.Decoder(tuple[_Row, list[str], list[X]]).decode
_BY_RUNS = b"\x93"  # MessagePack's header for an array of three


def decode(body: memoryview) -> State:
    fields = msgspec.msgpack.decode(body, type=dict[str, Any])
    old = msgspec.convert(fields, _Changed)
    links = dict(enumerate(old.links, 1))
    keys = {_hash(target): key for key, target in links.items()}
    for name, page in ("main", old.main), ("alternate", old.alternate):
        x, y, pen, charset = page.saved
        rows = [_convert_row(row, old.columns, keys) for row in page.rows]
        fields[name] |= {"rows": rows, "saved": (x, y, _convert_style(pen, keys), charset)}
    pen_now = _convert_style(int(old.pen, 16), keys)
    fields |= {"history": [], "history_surplus": 0, "pen": pen_now, "links": links, "last_link": len(links)}
    state = msgspec.convert(fields | {"revisions": {}}, State)
    state.history = [_convert_row(row, old.columns, keys) for row in old.main.history]
    return state


def _hash(target: str) -> int:
    return int.from_bytes(hashlib.blake2b(target.encode(), digest_size=8).digest())


def _convert_style(style: int, keys: dict[int, int]) -> bytes:
    return pack(style & RENDITION | keys.get(style >> LINK_AT & (1 << 64) - 1, 0) << LINK_AT)


def _convert_row(data: bytes, columns: int, keys: dict[int, int]) -> bytes:
    if data.startswith(_BY_RUNS):
        old, styles, counts = _decode_runs(data)
        require(styles, "row")
        runs = [(int(style, 16), count) for style, count in zip(styles, counts, strict=True)]
        old.fill = runs[0][0]
    else:
        old = _decode_row(data)
        runs = [(style, len(list(run))) for style, run in itertools.groupby(old.styles)]
    require(sum(count for _, count in runs) <= MAX_COLS and abs(old.entry) < 2**53, "row")
    row = Row(PLAIN, old.wrapped, old.entry, old.wiped, text=array("I", to_cells(old.text)[0]))
    row.paint_rest(0, _convert_style(old.fill, keys))
    end = 0
    for style, count in runs:
        start, end = end, end + count
        if count:
            row.paint(start, end, _convert_style(style, keys))
        if (marks := style >> _MARKS_AT) > 0:
            text = marks.to_bytes((marks.bit_length() + 7) // 8).decode()[:MAX_MARKS]
            for x in range(start, end):
                row.combine(x, text)
    row.unreported = old.unreported
    return freeze(row, columns)
