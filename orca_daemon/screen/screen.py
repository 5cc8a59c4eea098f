"""The screen as the rest of the daemon sees it."""

import itertools
from collections.abc import Callable
from typing import Literal, Self

from orca_daemon.screen import checkpoint, fast_forward, modes, replies
from orca_daemon.screen.emulator import Emulator
from orca_daemon.screen.parser import Parser
from orca_daemon.screen.reflow import logical_lines
from orca_daemon.screen.row import EMPTY
from orca_daemon.screen.snapshot import Snapshot
from orca_daemon.screen.transcript import Lines

MIN_COLUMNS = 2  # as in xterm.js, so that a wide character always fits

Engine = Literal["compiled", "python"]
DEFAULT_ENGINE: Engine = "python"


class Screen:
    """Bytes in; text, snapshots, modes and replies out. One thread at a time."""

    def __init__(self, cols: int, rows: int, scrollback: int = 5000, engine: Engine = DEFAULT_ENGINE) -> None:
        self._adopt(Parser(Emulator(max(cols, MIN_COLUMNS), rows, scrollback)), cols, engine)

    def _adopt(self, parser: Parser, cols: int, engine: Engine) -> None:
        self.engine = engine
        self._parser = parser
        self._emulator = parser.emulator
        self.cols = cols
        self.rows = parser.emulator.lines

    # Output

    def feed(self, data: bytes) -> None:
        self._parser.feed(data)

    @property
    def pending(self) -> int:
        """How many of the last bytes fed are an unfinished character or sequence, which a snapshot omits."""
        return len(self._parser.pending)

    @property
    def can_fast_forward(self) -> bool:
        return fast_forward.allowed(self._emulator)

    def fast_forward(self, backlog: bytes) -> int:
        """Consume the start of plain output whose lines would be gone by its end, and return how many bytes.

        Skipped lines do not reach `on_line`. Feed the rest before looking at the screen.
        """
        return fast_forward.fast_forward(self._parser, backlog)

    def resize(self, cols: int, rows: int) -> None:
        self._emulator.resize(rows, max(cols, MIN_COLUMNS))
        self.cols, self.rows = cols, rows

    def answer(self, query: bytes) -> bytes:
        """The reply to a query from `OutputFilter`, once exactly the bytes before it are fed."""
        return replies.answer(self._emulator, query.decode(errors="ignore")).encode()

    def finish(self) -> None:
        """The program has ended, so its last line is complete."""
        self._parser.finish()
        transcript = self._emulator.transcript
        if self.alternate:
            transcript.erasing(self._emulator.alternate, 0, self.rows)
        transcript.recording = True
        transcript.settle(self._emulator.main, 0, self.rows)
        transcript.recording = not self.alternate

    # Text

    def visible(self) -> list[str]:
        return [row.render().rstrip(" ") for row in self._emulator.page.rows]

    def visible_lines(self) -> list[tuple[int, str]]:
        """The logical lines on the screen. A line keeps its number as it scrolls and reflows."""
        page = self._emulator.page
        return list(
            enumerate(itertools.starmap(page.line_text, page.line_spans(0, self.rows)), page.first_line)
        )

    @property
    def cursor(self) -> tuple[int, int]:
        return min(self._emulator.cursor.x, self.cols - 1), self._emulator.cursor.y

    @property
    def cursor_line(self) -> int:
        return self._emulator.page.line_number(self._emulator.cursor.y)

    @property
    def on_line(self) -> Callable[[int, str], None] | None:
        """Gets each logical line's number and text as a line feed ends it, or as it is lost unreported."""
        return self._emulator.transcript.on_line

    @on_line.setter
    def on_line(self, listener: Callable[[int, str], None] | None) -> None:
        self._emulator.transcript.on_line = listener

    def read(self, cursor: int | None, limit: int | None) -> Lines:
        """The first completed lines from `cursor` on; without one, the last of the history and screen."""
        emulator = self._emulator
        if cursor is not None:
            return emulator.transcript.read(cursor, limit)
        shown, history = reversed(emulator.page.rows), emulator.main.upwards()
        parts = (shown, history) if self.alternate else (itertools.chain(shown, history),)
        lines = itertools.chain.from_iterable(map(logical_lines, parts))
        texts = ("".join([row.render() for row in line]).rstrip(" ") for line in lines)
        upwards = itertools.dropwhile(lambda text: not text, texts)
        found = list(itertools.islice(upwards, limit))
        limited = next(upwards, None) is not None
        return Lines(found[::-1], emulator.transcript.count, emulator.main.history.dropped > 0, limited)

    @property
    def history_rows(self) -> int:
        return len(self._emulator.main.history.items)

    def fingerprint(self) -> int:
        columns = self._emulator.columns
        rows = self._emulator.page.rows
        return hash(
            tuple(hash((row.text.replace(EMPTY, " ").rstrip(" "), *row.styles_to(columns))) for row in rows)
        )

    # Whole state

    def snapshot(self, scrollback: int | None = None) -> str:
        return Snapshot(self._emulator).render(scrollback) + self._parser.opened

    def copy(self) -> Self:
        """A screen in the same state, which a thread can go over while this one takes more output."""
        return self.restore(self.checkpoint(), self._emulator.scrollback, self.engine)

    def checkpoint(self) -> bytes:
        return checkpoint.dump(self._parser, self.cols)

    @classmethod
    def restore(cls, data: bytes, scrollback: int, engine: Engine = DEFAULT_ENGINE) -> Self:
        """Raises ValueError if `data` is damaged, and OrcaError if a newer release wrote it."""
        screen = cls.__new__(cls)
        screen._adopt(*checkpoint.load(data, scrollback), engine)
        return screen

    # Status and modes

    def take_attention(self) -> bool:
        status = self._emulator.status
        attention, status.attention = status.attention, False
        return attention

    def reset_input_modes(self) -> None:
        """Stop viewers of a terminal whose program is gone from sending it reports."""
        emulator = self._emulator
        emulator.mode -= modes.INPUT | {modes.SYNCHRONIZED_OUTPUT}
        emulator.modify_other_keys = 0
        emulator.main.keyboard.clear()
        emulator.alternate.keyboard.clear()

    @property
    def title(self) -> str | None:
        return self._emulator.status.title

    @property
    def cwd(self) -> str | None:
        return self._emulator.status.cwd

    @property
    def progress_active(self) -> bool:
        return self._emulator.status.progress_active

    @property
    def alternate(self) -> bool:
        return self._emulator.page is self._emulator.alternate

    @property
    def application_cursor(self) -> bool:
        return modes.APPLICATION_CURSOR in self._emulator.mode

    @property
    def application_keypad(self) -> bool:
        return modes.APPLICATION_KEYPAD in self._emulator.mode

    @property
    def bracketed_paste(self) -> bool:
        return modes.BRACKETED_PASTE in self._emulator.mode

    @property
    def synchronized_output(self) -> bool:
        return modes.SYNCHRONIZED_OUTPUT in self._emulator.mode

    @property
    def keyboard_flags(self) -> int:
        stack = self._emulator.page.keyboard
        return stack[-1] if stack else 0

    @property
    def modify_other_keys(self) -> int:
        return self._emulator.modify_other_keys
