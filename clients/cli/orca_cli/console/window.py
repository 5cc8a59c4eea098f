"""The caller's window, lent to programs and then left as it was."""

import asyncio
import contextlib
import os
import socket
from collections.abc import Callable, Iterator
from pathlib import Path

from orca_cli import console, output
from orca_cli.console import questions, titles
from orca_cli.console.keyboard import Keyboard
from orca_cli.console.ledger import CANCEL, Ledger
from orca_cli.signals import ending_signals

# 2J would copy the screen into the scrollback of many terminals. A fresh terminal's saved cursor is at home.
_CLEAR = b"\x1b[H\x1b7\x1b[J"


class Window:
    def __init__(self, asks: questions.Questions | None = None) -> None:
        self.ledger = Ledger(asks, _own_folder())
        self.in_use = False  # whether the screen shows something that we drew
        self._remark = b""
        self._waiting: list[bytes] = []  # our own sequences, while the program is in the middle of one

    def show(self, data: bytes) -> None:
        """Write a program's output."""
        output.write(self.ledger.feed(data))
        if self._waiting:
            self.interject(b"")

    def undo(self) -> None:
        output.write(self.ledger.undo(console.size()[0]))

    def draw(self, snapshot: bytes, *, new_page: bool = False) -> None:
        """Start afresh. With `new_page`, what is on the screen moves into the scrollback and is not wiped."""
        columns, rows = console.size()
        fresh = self.ledger.undo(columns) + (b"\x1b[%dH" % rows * self.in_use + b"\r\n" * rows) * new_page
        self.in_use = True
        output.write(fresh + _CLEAR + self.ledger.feed(snapshot))
        self.interject(b"")

    def interject(self, sequence: bytes) -> None:
        """Write something that leaves the screen alone, such as a bell, between the program's sequences."""
        if sequence not in self._waiting:
            self._waiting.append(sequence)
        if not self.ledger.in_string:
            waiting, self._waiting = self._waiting, []
            output.write(self.ledger.titles.remark(self._remark) + b"".join(waiting))

    def remark(self, text: str) -> None:
        """Put this before the program's title, until it is replaced."""
        self._remark = output.one_line(text).encode(errors="replace")
        self.interject(b"")

    def cover_top_row(self, text: str) -> None:
        """The screen must be drawn again afterwards."""
        shown = output.one_line(text)[: console.size()[0] - 1].encode(errors="replace")
        plain = b"\x1b[?2026l\x1b7\x1b[?6l\x1b(B\x0f\x1b]8;;\x1b\\"
        output.write(CANCEL + plain + b"\x1b[H\x1b[0;7m%s\x1b[0m\x1b[K\x1b8" % shown)

    def leave(self) -> None:
        output.write(self.ledger.undo(console.size()[0], for_good=True))
        output.write(self.ledger.titles.leave() + b"\r\n" * self.in_use)


def _own_folder() -> bytes:
    try:
        return Path.cwd().as_uri().replace("///", f"//{socket.gethostname()}/", 1).encode()
    except OSError:  # it was deleted
        return b""


def _if_still_there() -> contextlib.AbstractContextManager[None]:
    return contextlib.suppress(OSError, output.ReaderGoneError, output.UnwritableError)


@contextlib.contextmanager
def for_output() -> Iterator[Callable[[bytes], None]]:
    """Give a function that writes a program's output. If that goes to a window, it is cleaned up after."""
    if not os.isatty(1):
        yield output.write
        return
    window = Window()
    window.in_use = True
    with ending_signals(lambda: False), console.escapes_enabled():
        try:
            output.write(titles.SAVE)
            yield window.show
        finally:
            with _if_still_there():
                window.leave()


@contextlib.contextmanager
def with_keyboard() -> Iterator[tuple[Window, Keyboard]]:
    """Take the keys too, which lets us ask the window how it is set. A signal cancels the calling task."""
    task, asks = asyncio.current_task(), questions.Questions()
    assert task
    with (
        ending_signals(lambda: task.get_loop().call_soon_threadsafe(task.cancel)),
        console.raw_mode(),
        console.escapes_enabled(),
    ):
        window, keyboard = Window(asks), Keyboard(console.read_keys, asks)
        try:
            # A window that does not know a question may print part of it, so the place is erased again.
            output.write(titles.SAVE + b"\x1b7%s\x1b8\x1b[J" % asks.ask(questions.AT_START))
            yield window, keyboard
        finally:
            with _if_still_there():
                answered = keyboard.await_answers()
                window.leave()
                # A program may have drawn below its cursor, where the caller's prompt is about to go.
                output.write(b"\x1b[J")
                if answered:
                    output.write(asks.ask_again())
                    keyboard.await_answers()
                output.write(asks.corrections())
