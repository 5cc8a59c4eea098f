"""The top layer: modes, the two pages, the saved cursor, character sets and resets."""

import copy
from typing import Any

import msgspec
from pyte.modes import DECOM
from pyte.screens import Cursor

from orca_daemon.screen.engine import modes
from orca_daemon.screen.engine.charsets import ASCII
from orca_daemon.screen.engine.editing import Editing
from orca_daemon.screen.engine.links import Links
from orca_daemon.screen.engine.notices import Notices
from orca_daemon.screen.engine.page import Page, SavedCursor
from orca_daemon.screen.engine.resize import resize_page
from orca_daemon.screen.engine.status import Status
from orca_daemon.screen.engine.style import LINK, LINK_AT, PROTECTED, UNDERLINE_COLOUR
from orca_daemon.screen.engine.transcript import Transcript
from orca_daemon.screen.engine.window_settings import WindowSettings
from orca_daemon.screen.palette import Palette

MIN_COLUMNS = 2  # as in xterm.js, so that a wide character always fits
MAX_KEYBOARD_STACK = 16
_KEYBOARD_FLAGS = 0b11111
_NOT_SAVED = LINK | UNDERLINE_COLOUR


class Emulator(Editing):
    def __init__(self, columns: int, lines: int, scrollback: int) -> None:
        self.scrollback = scrollback
        self.transcript = Transcript(scrollback + lines)
        self.status = Status()
        self.notices = Notices()
        self.palette = Palette()
        self.window = WindowSettings()
        self.main = self.page = Page(columns, lines, scrollback)
        super().__init__(columns, lines)
        self.buffer = {}  # pyte's own cells are not used, and their factory would hold `self` in a cycle

    def copy(self) -> "Emulator":
        """The history's rows and the transcript's lines are immutable, so the two share them."""
        twin = copy.copy(self)
        twin.main, twin.alternate = self.main.copy(), self.alternate.copy()
        twin.page = twin.main if self.page is self.main else twin.alternate
        twin.transcript, twin.links = self.transcript.copy(), self.links.copy()
        twin.status = msgspec.structs.replace(self.status, titles=self.status.titles.copy())
        twin.notices, twin.palette = Notices(), Palette()
        twin.palette.changed = self.palette.changed.copy()
        twin.window = WindowSettings(self.window.sequences)
        twin.cursor = Cursor(self.cursor.x, self.cursor.y)
        twin.mode, twin.designated, twin.dirty = self.mode.copy(), self.designated.copy(), set()
        return twin

    def reset(self) -> None:
        self.pen = 0
        if self.page.rows:
            self.notices.reset()
            self.transcript.erasing(self.page, 0, self.lines)
        first_line = self.main.first_line + len(self.main.rows)
        super().reset()
        self.dirty.clear()  # nothing here draws incrementally
        self.main = self.page = Page(self.columns, self.lines, self.scrollback)
        self.main.first_line = first_line
        self.main.rows = self.blank_rows(self.lines)
        self.alternate = Page(self.columns, self.lines, 0)
        self.transcript.recording = True
        self.links = Links()
        self.modify_other_keys = 0
        self.status.progress_active = False
        self.window.reset()
        self.soft_reset()

    def soft_reset(self) -> None:
        self.transcript.end_frame(self.page)
        self.mode = set(self.mode & modes.KEPT_BY_SOFT_RESET | modes.DEFAULT)
        self.margins = None
        self.pen = 0
        self.cursor_style = 0
        self.designated = [ASCII] * 4
        self.shift(0)
        self.page.saved = SavedCursor(y=len(self.page.history.items))

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        lines, columns = lines or self.lines, columns or self.columns
        if (lines, columns) == (self.lines, self.columns):
            return
        self.page.parked = (self.cursor.x, self.cursor.y)
        for page in (self.main, self.alternate):
            resize_page(page, self.columns, columns, lines, reflow=page is self.main)
        self.cursor.x, self.cursor.y = self.page.parked
        self.lines, self.columns = lines, columns
        log = self.transcript.log
        log.set_limit(max(log.limit, self.scrollback + lines))

    # Modes

    def set_mode(self, *numbers: int, **kwargs: Any) -> None:
        for number in numbers:
            self._change_mode(number, kwargs.get("private", False), True)

    def reset_mode(self, *numbers: int, **kwargs: Any) -> None:
        for number in numbers:
            self._change_mode(number, kwargs.get("private", False), False)

    def _change_mode(self, number: int, private: bool, enable: bool) -> None:
        mode = modes.private(number) if private else number
        if not private and mode not in modes.ANSI:
            return
        for group in (modes.MOUSE_TRACKING, modes.MOUSE_ENCODING):
            if mode in group:
                self.mode -= group
        if mode == modes.SYNCHRONIZED_OUTPUT and enable:
            self.transcript.in_frame = True
        elif mode == modes.SYNCHRONIZED_OUTPUT:
            self.transcript.end_frame(self.page)
        if mode in modes.KNOWN:
            (super().set_mode if enable else super().reset_mode)(number, private=private)
        elif mode == modes.ANSI_CHARSETS and enable:
            self.designated = [ASCII] * 4
            self.glyphs = ASCII
        elif mode not in modes.ALTERNATE_SCREENS and mode != modes.SAVE_CURSOR:
            self.window.set_mode(number, enable)
        else:
            saves = number in (1048, 1049)
            if saves and enable:
                self.save_cursor()
            if mode in modes.ALTERNATE_SCREENS:
                self._show(self.alternate if enable else self.main)
            if saves and not enable:
                self.restore_cursor()

    def _show(self, page: Page) -> None:
        if page is self.page:
            return
        if page is self.alternate:
            self.main.parked = (self.cursor.x, self.cursor.y)
            page.rows = self.blank_rows(self.lines)
            page.first_line = max(page.first_line, self.main.first_line + self.lines)
        else:
            self.replace_rows([])
            self.alternate.reset_layout(self.columns, self.lines)
            self.alternate.keyboard.clear()
        self.page = page
        self.transcript.recording = page is self.main

    def end_frame(self) -> None:
        self.mode.discard(modes.SYNCHRONIZED_OUTPUT)
        self.transcript.end_frame(self.page)

    def set_keypad(self, application: bool) -> None:
        self._change_mode(66, True, application)

    def set_cursor_style(self, style: int) -> None:
        if style <= 6:
            self.cursor_style = style

    def set_key_modifiers(self, resource: int, level: int) -> None:
        if resource == 4:
            self.modify_other_keys = min(level, 3)
        else:
            self.window.set_key_modifiers(resource, level)

    def disable_key_modifiers(self, resource: int) -> None:
        self.set_key_modifiers(resource, 0)

    def push_keyboard(self, flags: int) -> None:
        self.page.keyboard.append(flags & _KEYBOARD_FLAGS)
        del self.page.keyboard[:-MAX_KEYBOARD_STACK]

    def pop_keyboard(self, count: int) -> None:
        del self.page.keyboard[-(count or 1) :]

    def set_keyboard(self, flags: int, how: int) -> None:
        old = self.page.keyboard.pop() if self.page.keyboard else 0
        self.push_keyboard({2: old | flags, 3: old & ~flags}.get(how, flags))

    def reset_keyboard(self) -> None:
        self.modify_other_keys = 0
        self.main.keyboard.clear()
        self.alternate.keyboard.clear()

    @property
    def keyboard_flags(self) -> int:
        return self.page.keyboard[-1] if self.page.keyboard else 0

    # The pen and the saved cursor

    def save_cursor(self) -> None:
        y = len(self.page.history.items) + self.cursor.y
        self.page.saved = SavedCursor(self.cursor.x, y, self.pen & ~_NOT_SAVED, self.glyphs)

    def restore_cursor(self) -> None:
        self.cursor.x, y, pen, self.glyphs = self.page.saved
        self.cursor.y = y - len(self.page.history.items)
        self.pen = self.pen & _NOT_SAVED | pen
        self.ensure_hbounds()
        self.ensure_vbounds(use_margins=DECOM in self.mode)

    def protect(self, how: int) -> None:
        if how == 1:
            self.pen |= PROTECTED
            self.protecting = True
        elif how in (0, 2):
            self.pen &= ~PROTECTED

    def set_link(self, argument: str) -> None:
        parameters, separator, uri = argument.partition(";")
        if uri:
            self.pen = self.pen & ~LINK | self.links.add(argument) << LINK_AT
        elif separator and not parameters.strip():
            self.pen &= ~LINK

    # Character sets. pyte's `charset` says which of G0 to G3 is shifted in.

    def designate(self, slot: int, name: str) -> None:
        self.designated[slot] = name
        if slot == self.charset:
            self.glyphs = name

    def shift(self, slot: int) -> None:
        self.charset = slot
        self.glyphs = self.designated[slot]

    def select_default_charset(self) -> None:
        self.designate(0, ASCII)
        self.shift(0)

    def bell(self, *args: Any) -> None:
        self.status.attention = True

    def notify_or_report(self, argument: str) -> None:
        if not self.status.take_conemu_command(argument):
            self.notices.notify(argument)
        elif argument[0] == "4":
            self.window.set_progress(argument[2:])

    def report_status(self, body: str) -> None:
        self.notices.report(body)
        self.window.report(body)

    def set_titles(self, command: int, text: str) -> None:
        if command != 1:
            self.status.set_title(text)
        if command != 2:
            self.window.set_icon_name(text)

    def set_folder(self, url: str) -> None:
        self.status.set_folder(url)
        self.window.set_folder(url)

    def set_colours(self, command: int, argument: str) -> None:
        if command in (4, 10, 11, 12):
            self.palette.assign(command, argument)
        self.window.set_colours(command, argument)

    def reset_colours(self, command: int, argument: str) -> None:
        if command in (104, 110, 111, 112):
            self.palette.restore(command, argument)
        self.window.reset_colours(command, argument)

    def prompt_mark(self, argument: str) -> None:
        kind = argument.partition(";")[0]
        if kind == "D":  # a program that was killed has not undone its own settings
            self.reset_keyboard()
        elif kind == "A":
            self.notices.reset()
            self.window.forget("record")
        elif kind == "C" and self.afford(1 + (self.lines - self.cursor.y) // 16):
            self.transcript.command_started(self.page, self.cursor.y)

    def window_operation(self, operation: int, which: int) -> None:
        if operation == 23 and which in (0, 1):
            self.window.forget("icon")
        if which in (0, 2):
            if operation == 22:
                self.status.push_title()
            elif operation == 23:
                self.status.pop_title()
