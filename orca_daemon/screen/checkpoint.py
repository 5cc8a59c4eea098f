"""The whole state as bytes: a header with the format's version and a checksum, then MessagePack."""

import struct
import zlib

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.screen.emulator import Emulator
from orca_daemon.screen.log import Log
from orca_daemon.screen.page import Page, SavedCursor
from orca_daemon.screen.parser import Parser
from orca_daemon.screen.row import freeze, thaw
from orca_daemon.screen.status import Status

# The layouts of `Row` and of a style are part of the format.
VERSION = 1
_MAGIC = b"orca-screen\0"
_HEADER = struct.Struct(f">{len(_MAGIC)}sHI")


class _Page(msgspec.Struct):
    rows: list[bytes]
    history: list[bytes]
    dropped: int
    margins: tuple[int, int]
    tabs: list[int]
    saved: tuple[int, int, int, str]
    keyboard: list[int]
    parked: tuple[int, int]
    first_line: int
    head: str


class _State(msgspec.Struct):
    cols: int  # as asked for; `columns` is never under two
    columns: int
    lines: int
    main: _Page
    alternate: _Page
    transcript: list[str]
    transcript_dropped: int
    transcript_spare: int  # how many more lines it keeps than the history
    cursor: tuple[int, int]
    mode: list[int]
    pen: str
    links: list[str]
    status: Status
    palette: dict[int, str]
    pending: bytes
    opened: str
    # The rest are the emulator's attributes of the same names.
    charset: int
    designated: list[str]
    glyphs: str
    cursor_style: int
    modify_other_keys: int
    joinable: bool
    homed: bool
    erased_row: int | None
    protecting: bool


_ATTRIBUTES = _State.__struct_fields__[_State.__struct_fields__.index("charset") :]


def dump(parser: Parser, cols: int) -> bytes:
    emulator = parser.emulator
    log = emulator.transcript.log
    state = _State(
        cols=cols,
        columns=emulator.columns,
        lines=emulator.lines,
        main=_dump_page(emulator.main),
        alternate=_dump_page(emulator.alternate),
        transcript=list(log.items),
        transcript_dropped=log.dropped,
        transcript_spare=log.limit - emulator.scrollback,
        cursor=(emulator.cursor.x, emulator.cursor.y),
        mode=sorted(emulator.mode),
        pen=f"{emulator.pen:x}",
        links=list(emulator.links.targets.values()),
        status=emulator.status,
        palette=emulator.palette.changed,
        pending=parser.pending,
        opened=parser.opened,
        **{name: getattr(emulator, name) for name in _ATTRIBUTES},
    )
    body = msgspec.msgpack.encode(state)
    return _HEADER.pack(_MAGIC, VERSION, zlib.crc32(body)) + body


def _dump_page(page: Page) -> _Page:
    return _Page(
        rows=list(map(freeze, page.rows)),
        history=list(page.history.items),
        dropped=page.history.dropped,
        margins=(page.top, page.bottom),
        tabs=sorted(page.tabs),
        saved=page.saved,
        keyboard=page.keyboard,
        parked=page.parked,
        first_line=page.first_line,
        head="".join(page.head),
    )


def load(data: bytes, scrollback: int) -> tuple[Parser, int]:
    state = _decode(data)
    emulator = Emulator(state.columns, state.lines, scrollback)
    _load_page(emulator.main, state.main)
    _load_page(emulator.alternate, state.alternate)
    if emulator.alternate.rows:
        emulator.page = emulator.alternate
        emulator.transcript.recording = False
    emulator.transcript.log = Log(
        scrollback + state.transcript_spare, state.transcript, state.transcript_dropped
    )
    emulator.cursor.x, emulator.cursor.y = state.cursor
    emulator.mode = set(state.mode)
    emulator.pen = int(state.pen, 16)
    for target in state.links:
        emulator.links.add(target)
    emulator.status = state.status
    emulator.palette.changed = state.palette
    for name in _ATTRIBUTES:
        setattr(emulator, name, getattr(state, name))
    parser = Parser(emulator)
    parser.pending, parser.opened = state.pending, state.opened
    return parser, state.cols


def _decode(data: bytes) -> _State:
    if len(data) < _HEADER.size or data[: len(_MAGIC)] != _MAGIC:
        raise ValueError("not a screen checkpoint")
    _, version, checksum = _HEADER.unpack_from(data)
    if version > VERSION:
        raise OrcaError(
            "incompatible_runtime",
            f"A saved screen has format {version}, and this release reads up to {VERSION}. "
            "Run the newer orca-daemon that wrote it.",
        )
    body = data[_HEADER.size :]
    if zlib.crc32(body) != checksum:
        raise ValueError("the screen checkpoint is damaged")
    return msgspec.msgpack.decode(body, type=_State)


def _load_page(page: Page, state: _Page) -> None:
    page.rows = list(map(thaw, state.rows))
    page.history = Log(page.history.limit, state.history, state.dropped)
    page.top, page.bottom = state.margins
    page.tabs = set(state.tabs)
    x, y, pen, charset = state.saved
    page.saved = SavedCursor(x, max(y - (page.history.dropped - state.dropped), 0), pen, charset)
    page.keyboard = state.keyboard
    page.parked = state.parked
    page.first_line = state.first_line
    page.head = [state.head] if state.head else []
    page.head_size = len(state.head)
