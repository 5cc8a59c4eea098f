"""Whether a decoded checkpoint is a state that the engine could be in. A checksum shows only accidents."""

import operator
import re
import struct

from orca_daemon.protocol.wire import MAX_COLS
from orca_daemon.screen.checkpoint.state import PageState, State
from orca_daemon.screen.engine import charsets, modes, window_settings
from orca_daemon.screen.engine.frozen import HEADER, thaw, width_of
from orca_daemon.screen.engine.links import MAX_LINK_LENGTH
from orca_daemon.screen.engine.parser import MAX_PENDING
from orca_daemon.screen.engine.row import CODE_POINT, COLUMN_AT, CONTINUED, MAX_ROW_MARKS, TAIL, Row
from orca_daemon.screen.engine.status import MAX_TITLE_LENGTH, MAX_TITLE_STACK
from orca_daemon.screen.engine.style import SIZE
from orca_daemon.screen.engine.widths import WIDTHS

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_BAD_CELL = re.compile("[\x02-\x1f\x7f-\x9f]")
_STYLE = struct.Struct(f"{SIZE}s")


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"impossible {what}")


def check(state: State) -> None:
    count = state.transcript_dropped + len(state.transcript)
    for data in (*state.history, *state.main.rows, *state.alternate.rows):
        _check_row(data, count)
    require(len(state.main.rows) == state.lines and len(state.alternate.rows) in (0, state.lines), "height")
    for page in state.main, state.alternate:
        _check_page(page, state)
    for x, y in (state.cursor, state.main.parked) if state.alternate.rows else (state.cursor,):
        require(x <= state.columns and y < state.lines, "cursor")
    for column in zip(*state.revisions.steps, strict=True):
        require(all(map(operator.lt, column, column[1:])), "line numbers")
    require(modes.KNOWN.issuperset(state.mode), "mode")
    require({state.glyphs, *state.designated} <= charsets.TABLES.keys(), "character set")
    require(max(len(state.pending), len(state.opened)) <= MAX_PENDING, "unfinished sequence")
    require(len(set(state.links.values())) == len(state.links), "links")
    for target in state.links.values():
        require(len(target) <= MAX_LINK_LENGTH and not _CONTROL.search(target), "link")
    require(len(state.window) <= window_settings.MAX_SETTINGS, "window settings")
    require(all(map(window_settings.SHAPE.fullmatch, state.window.values())), "window settings")
    require(len(state.status.titles) <= MAX_TITLE_STACK, "title stack")
    for title in filter(None, (state.status.title, *state.status.titles)):
        require(len(title) <= MAX_TITLE_LENGTH and not _CONTROL.search(title), "title")


def _check_page(page: PageState, state: State) -> None:
    top, bottom = page.margins
    require(top <= bottom < state.lines, "margins")
    require(page.saved[3] in charsets.TABLES, "character set")
    require(all(width_of(row) == state.columns for row in page.rows), "width")


def _check_row(data: bytes, transcript_count: int) -> None:
    require(len(data) >= HEADER.size, "row")
    entry, width, end_count, mark_count, *_ = HEADER.unpack_from(data)
    require(CONTINUED <= entry < transcript_count and 0 < width <= MAX_COLS, "row")
    require(HEADER.size + SIZE + (SIZE + 2) * end_count + 4 * mark_count <= len(data), "row")
    row = thaw(data)
    cells, ends = row.cells, row.ends
    require(len(row.text) <= width and not _BAD_CELL.search(cells), "text")
    require(not cells.startswith(TAIL) and TAIL * 2 not in cells, "wide character")
    if ends:
        styles = list(_STYLE.iter_unpack(row.styles))
        require(ends[0] > 0 and ends[-1] <= MAX_COLS and all(map(operator.lt, ends, ends[1:])), "styles")
        require(all(map(operator.ne, styles, styles[1:])), "styles")
    if row.marks:
        _check_marks(row, cells)


def _check_marks(row: Row, cells: str) -> None:
    columns = [mark >> COLUMN_AT for mark in row.marks]
    require(
        len(columns) <= MAX_ROW_MARKS and columns == sorted(columns) and columns[-1] < len(cells), "marks"
    )
    require(all(cells[x] > TAIL for x in columns), "marks")
    require(all(WIDTHS[(code := mark & CODE_POINT) : code + 1] == "0" for mark in row.marks), "marks")
