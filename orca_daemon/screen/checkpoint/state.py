"""What a checkpoint holds. Decoding checks each number against the bounds given here."""

from typing import Annotated

import msgspec
from msgspec import Meta

from orca_daemon.protocol.wire import MAX_COLS, MAX_ROWS
from orca_daemon.screen.engine.emulator import MAX_KEYBOARD_STACK, MIN_COLUMNS, Emulator
from orca_daemon.screen.engine.frozen import freeze, thaw
from orca_daemon.screen.engine.links import MAX_KEY, Links
from orca_daemon.screen.engine.log import Log
from orca_daemon.screen.engine.modes import SYNCHRONIZED_OUTPUT
from orca_daemon.screen.engine.page import Page, SavedCursor
from orca_daemon.screen.engine.parser import Parser
from orca_daemon.screen.engine.resize import MAX_SURPLUS
from orca_daemon.screen.engine.revisions import Revisions
from orca_daemon.screen.engine.status import Status
from orca_daemon.screen.engine.style import SIZE, pack, unpack
from orca_daemon.screen.palette import CURSOR

Count = Annotated[int, Meta(ge=0, le=2**53)]
X = Annotated[int, Meta(ge=0, le=MAX_COLS)]
Y = Annotated[int, Meta(ge=0, lt=MAX_ROWS)]
Pen = Annotated[bytes, Meta(min_length=SIZE, max_length=SIZE)]
Key = Annotated[int, Meta(ge=0, le=MAX_KEY)]


class PageState(msgspec.Struct):
    rows: list[bytes]
    dropped: Count
    margins: tuple[Y, Y]
    tabs: list[X]
    saved: tuple[X, Count, Pen, str]
    keyboard: Annotated[list[Annotated[int, Meta(ge=0, le=31)]], Meta(max_length=MAX_KEYBOARD_STACK)]
    parked: tuple[X, Y]
    first_line: Annotated[int, Meta(ge=-(2**53), le=2**53)]
    head: str


class State(msgspec.Struct):
    cols: Annotated[int, Meta(ge=1, le=MAX_COLS)]  # as asked for; the emulator never has fewer than two
    lines: Annotated[int, Meta(ge=1, le=MAX_ROWS)]
    main: PageState
    alternate: PageState
    history: list[bytes]
    history_surplus: Annotated[int, Meta(ge=0, le=MAX_SURPLUS)]  # rows allowed beyond the scrollback
    transcript: list[str]
    transcript_dropped: Count
    transcript_spare: Annotated[int, Meta(ge=1, le=MAX_ROWS)]  # lines allowed beyond the scrollback
    revisions: Revisions
    cursor: tuple[X, Y]
    mode: list[int]
    pen: Pen
    links: dict[Key, str]
    last_link: Key
    status: Status
    palette: dict[Annotated[int, Meta(ge=0, le=CURSOR)], Annotated[str, Meta(pattern=r"\A[0-9a-f]{6}\Z")]]
    pending: bytes
    opened: str
    # The rest are the emulator's attributes of the same names.
    charset: Annotated[int, Meta(ge=0, le=3)]
    designated: Annotated[list[str], Meta(min_length=4, max_length=4)]
    glyphs: str
    cursor_style: Annotated[int, Meta(ge=0, le=6)]
    modify_other_keys: Annotated[int, Meta(ge=0, le=3)]
    joinable: bool
    homed: bool
    erased_row: Y | None
    protecting: bool
    # Not an attribute. Earlier releases skip it when they read, and do not write it.
    window: dict[str, str] = {}

    @property
    def columns(self) -> int:
        return max(self.cols, MIN_COLUMNS)


_ATTRIBUTES = State.__struct_fields__[State.__struct_fields__.index("charset") : -1]


def capture(parser: Parser, cols: int) -> State:
    emulator = parser.emulator
    log, history = emulator.transcript.log, emulator.main.history
    return State(
        cols=cols,
        lines=emulator.lines,
        main=_capture_page(emulator.main, emulator.columns),
        alternate=_capture_page(emulator.alternate, emulator.columns),
        history=list(history.items),
        history_surplus=history.limit - emulator.scrollback,
        transcript=list(log.items),
        transcript_dropped=log.dropped,
        transcript_spare=log.limit - emulator.scrollback,
        revisions=emulator.transcript.revisions,
        cursor=(emulator.cursor.x, emulator.cursor.y),
        mode=sorted(emulator.mode),
        pen=pack(emulator.pen),
        links=emulator.links.targets,
        last_link=emulator.links.last_key,
        status=emulator.status,
        palette=emulator.palette.changed,
        window=emulator.window.sequences,
        pending=parser.pending,
        opened=parser.opened,
        **{name: getattr(emulator, name) for name in _ATTRIBUTES},
    )


def _capture_page(page: Page, columns: int) -> PageState:
    x, y, pen, charset = page.saved
    return PageState(
        rows=[freeze(row, columns) for row in page.rows],
        dropped=page.history.dropped,
        margins=(page.top, page.bottom),
        tabs=sorted(page.tabs),
        saved=(x, y, pack(pen), charset),
        keyboard=page.keyboard,
        parked=page.parked,
        first_line=page.first_line,
        head="".join(page.head),
    )


def rebuild(state: State, scrollback: int) -> Parser:
    emulator = Emulator(state.columns, state.lines, scrollback)
    surplus = state.history_surplus if scrollback else 0
    _rebuild_page(emulator.main, state.main, Log(scrollback + surplus, state.history, state.main.dropped))
    _rebuild_page(emulator.alternate, state.alternate, Log(0, (), state.alternate.dropped))
    if emulator.alternate.rows:
        emulator.page = emulator.alternate
        emulator.transcript.recording = False
    emulator.transcript.log = Log(
        scrollback + state.transcript_spare, state.transcript, state.transcript_dropped
    )
    emulator.cursor.x, emulator.cursor.y = state.cursor
    emulator.mode = set(state.mode)
    emulator.transcript.revisions = state.revisions
    emulator.transcript.in_frame = SYNCHRONIZED_OUTPUT in emulator.mode
    emulator.pen = unpack(state.pen)
    emulator.links = Links(state.last_link)
    for key, target in state.links.items():
        emulator.links.put(key, target)
    emulator.status = state.status
    emulator.palette.changed = state.palette
    emulator.window.sequences = state.window
    for name in _ATTRIBUTES:
        setattr(emulator, name, getattr(state, name))
    parser = Parser(emulator)
    parser.pending, parser.opened = state.pending, state.opened
    return parser


def _rebuild_page(page: Page, state: PageState, history: Log[bytes]) -> None:
    page.rows = list(map(thaw, state.rows))
    page.history = history
    page.top, page.bottom = state.margins
    page.tabs = set(state.tabs)
    x, y, pen, charset = state.saved
    page.saved = SavedCursor(x, max(y - (history.dropped - state.dropped), 0), unpack(pen), charset)
    page.keyboard = state.keyboard
    page.parked = state.parked
    page.first_line = state.first_line
    page.head = [state.head] if state.head else []
    page.head_size = len(state.head)
