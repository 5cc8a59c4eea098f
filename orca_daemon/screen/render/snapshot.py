"""The sequences that bring a fresh terminal to the emulator's state."""

import itertools
from collections.abc import Iterable

from pyte.modes import DECAWM, DECOM, DECTCEM, IRM

from orca_daemon.screen.engine import modes
from orca_daemon.screen.engine.charsets import ASCII
from orca_daemon.screen.engine.emulator import Emulator
from orca_daemon.screen.engine.frozen import freeze
from orca_daemon.screen.engine.page import TAB_WIDTH, Page, SavedCursor
from orca_daemon.screen.engine.style import BACKGROUND
from orca_daemon.screen.render.history import Rewrap, batches, last_rows
from orca_daemon.screen.render.painter import Paint, Painter

_SHIFTS = ("\x0f", "\x0e", "\x1bn", "\x1bo")


class Snapshot:
    def __init__(self, emulator: Emulator, paint: Paint, rewrap: Rewrap) -> None:
        self._emulator = emulator
        self._rewrap = rewrap
        self._paint_rows = paint
        self._painter = Painter(emulator.columns, emulator.lines, emulator.links.targets)
        self.write, self.use = self._painter.write, self._painter.use
        self._parts: list[str] = []

    def render(self, scrollback: int | None) -> str:
        emulator = self._emulator
        main, alternate = emulator.main, emulator.alternate
        if emulator.page is main and alternate.saved != SavedCursor():
            self.write("\x1b[?1047h")
            self._save_cursor(alternate, "\x1b7")
            self.write("\x1b[?1047l\x1b[H")
        self._paint(last_rows(main.history.items, scrollback, emulator.columns, self._rewrap), main)
        self._lay_out(main)
        if emulator.page is alternate:
            self._enter_alternate()
            self._paint((), alternate)
            self._lay_out(alternate)
        if emulator.page.saved != SavedCursor():
            self._save_cursor(emulator.page, "\x1b7")
        self._set_status()
        self._set_modes()
        self._set_cursor()
        return "".join([*self._parts, self._painter.take()])

    def _paint(self, history: Iterable[bytes], page: Page) -> None:
        shown = (freeze(row, self._emulator.columns) for row in page.rows)
        previous = None
        for batch in batches(itertools.chain(history, shown)):
            self._paint_rows(self._painter, batch, previous)
            self._parts.append(self._painter.take())
            previous = batch[-1]
        self.use(0)

    def _move(self, x: int, y: int) -> None:
        self.write(f"\x1b[{y + 1};{x + 1}H")

    def _lay_out(self, page: Page) -> None:
        columns = self._emulator.columns
        stops = sorted(stop for stop in page.tabs if stop < columns)
        if stops != list(range(0, columns, TAB_WIDTH)):
            self.write("\x1b[3g" + "".join(f"\x1b[{stop + 1}G\x1bH" for stop in stops))
        if (page.top, page.bottom) != (0, self._emulator.lines - 1):
            self.write(f"\x1b[{page.top + 1};{page.bottom + 1}r")
        self.write("".join(f"\x1b[>{flags}u" for flags in page.keyboard))

    def _save_cursor(self, page: Page, how: str) -> None:
        x, y, pen, charset = page.saved
        self._move(x, max(y - len(page.history.items), 0))
        self.use(pen)
        self.write(how if charset == ASCII else f"\x1b({charset}{how}\x1b({ASCII}")
        self.use(0)

    def _enter_alternate(self) -> None:
        main = self._emulator.main
        if main.saved.y - len(main.history.items) == main.parked[1]:
            self._save_cursor(main, "\x1b[?1049h")
        else:
            self._save_cursor(main, "\x1b7")
            self._move(*main.parked)
            self.write("\x1b[?1047h")
        # Terminals other than xterm.js share the margins between the two screens.
        self.write("\x1b[r\x1b[H\x1b[2J")

    def _set_status(self) -> None:
        emulator = self._emulator
        shown = None
        for depth, title in enumerate([*emulator.status.titles, emulator.status.title]):
            if depth:
                self.write("\x1b[22;2t")
            if title != shown:
                self.write(f"\x1b]2;{title or ''}\x1b\\")
            shown = title
        for slot in emulator.palette.changed:
            self.write(emulator.palette.describe(slot) + "\x1b\\")
        self.write(emulator.window.of_others())

    def _set_modes(self) -> None:
        emulator = self._emulator
        # These go first, so that a mouse encoding that is emulated wins over an older one that is only kept.
        self.write(emulator.window.of_modes())
        # xterm.js's reset leaves a hidden cursor hidden, so its visibility is always given.
        for mode in sorted((emulator.mode ^ modes.DEFAULT | {DECTCEM}) - {IRM, DECAWM}):
            keypad = mode == modes.APPLICATION_KEYPAD
            self.write("\x1b=" if keypad else modes.sequence(mode, mode in emulator.mode))
        if emulator.cursor_style:
            self.write(f"\x1b[{emulator.cursor_style} q")
        if emulator.modify_other_keys:
            self.write(f"\x1b[>4;{emulator.modify_other_keys}m")

    def _set_charsets(self) -> None:
        emulator = self._emulator
        for intermediate, name in zip("()*+", emulator.designated, strict=True):
            if name != ASCII:
                self.write(f"\x1b{intermediate}{name}")
        if emulator.charset:
            self.write(_SHIFTS[emulator.charset])

    def _set_cursor(self) -> None:
        """Two things can be had only by printing the character before the cursor again: a pending wrap, and
        a character that the rest of the stream may yet repeat or add a mark to."""
        emulator = self._emulator
        page, x, y = emulator.page, emulator.cursor.x, emulator.cursor.y
        row = page.rows[y]
        top = page.top if DECOM in emulator.mode else 0
        # Restoring the cursor can put a character set in use that none of G0 to G3 holds.
        restored = emulator.glyphs != emulator.designated[emulator.charset]
        if restored:
            self._set_charsets()
            self.use(page.saved.pen)
            self.write("\x1b8")
        last = row.character(x - 1) if x else ""
        start = row.start_of(x - 1) if x else 0
        joinable = emulator.joinable and last and row.start_of(x) == x
        self._move(start if joinable or x == emulator.columns else x, y - top)
        if joinable and IRM in emulator.mode:
            self.write(f"\x1b[{x - start}P")
        elif x == emulator.columns and not joinable:
            style = row.style_at(start)
            self.use(style)
            self.write(last or " ")
            erased = not (row.cells or style & ~BACKGROUND) and len(list(row.runs(x))) == 1
            # Either keeps the wrap pending, and leaves nothing to repeat.
            self.write("\x1b[1K" if erased else modes.sequence(DECAWM, True))
        if not restored:
            self._set_charsets()
        for mode in sorted((emulator.mode ^ modes.DEFAULT) & {IRM, DECAWM}):
            self.write(modes.sequence(mode, mode in emulator.mode))
        self.use(emulator.pen)
        if joinable:
            self.write(last)
