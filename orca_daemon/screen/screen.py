"""The screen as the rest of the daemon sees it."""

import itertools
from collections.abc import Callable, Iterator
from typing import Self

from orca_daemon.protocol.wire import MAX_COLS, MAX_ROWS
from orca_daemon.screen import checkpoint, engines
from orca_daemon.screen.engine import modes, replies, stretches
from orca_daemon.screen.engine.emulator import MIN_COLUMNS, Emulator
from orca_daemon.screen.engine.notices import Notice
from orca_daemon.screen.engine.parser import Parser
from orca_daemon.screen.engine.row import UNCOUNTED
from orca_daemon.screen.engine.status import Status
from orca_daemon.screen.engine.stretches import Stretch
from orca_daemon.screen.engine.transcript import Lines, Transcript
from orca_daemon.screen.engines import ENGINES, Engine
from orca_daemon.screen.render import text
from orca_daemon.screen.render.shown import Shown
from orca_daemon.screen.render.snapshot import Snapshot
from orca_daemon.screen.render.undo import undo_settings


def _check_size(cols: int, rows: int) -> None:
    if not (0 < cols <= MAX_COLS and 0 < rows <= MAX_ROWS):
        raise ValueError(f"a screen cannot be {cols}x{rows}: the largest is {MAX_COLS}x{MAX_ROWS}")


class Screen:
    """Bytes in; text, snapshots, modes and replies out. One thread at a time."""

    def __init__(self, cols: int, rows: int, scrollback: int = 5000, engine: Engine | None = None) -> None:
        _check_size(cols, rows)
        self._adopt(Parser(Emulator(max(cols, MIN_COLUMNS), rows, scrollback)), cols, engine)

    def _adopt(self, parser: Parser, cols: int, engine: Engine | None) -> None:
        engine = engine or engines.DEFAULT_ENGINE
        if engine not in ENGINES:
            raise LookupError(f"the {engine} screen engine is not available")
        self.engine: Engine = engine
        self._loops = ENGINES[engine]
        if self._loops.fast_path:
            parser.speed_up(self._loops.fast_path)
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

    def resize(self, cols: int, rows: int) -> None:
        _check_size(cols, rows)
        self._emulator.resize(rows, max(cols, MIN_COLUMNS))
        self.cols, self.rows = cols, rows

    def answer(self, query: bytes) -> bytes:
        """The reply to a query from `OutputFilter`, once exactly the bytes before it are fed."""
        return replies.answer(self._emulator, query.decode(errors="ignore")).encode()

    def finish(self) -> None:
        """The program has ended, so its last line is complete."""
        self._parser.finish()
        transcript = self._emulator.transcript
        self._emulator.end_frame()
        if self.alternate:
            transcript.erasing(self._emulator.alternate, 0, self.rows)
        transcript.recording = True
        transcript.settle(self._emulator.main, 0, self.rows)
        transcript.recording = not self.alternate

    def make_way(self) -> bytes:
        """Get ready for another program: all text goes to the scrollback, and all settings are as new.

        Return the output that does the same for a viewer.
        """
        self.finish()
        last_seen = "\r\n".join(self.visible()).strip("\r\n") if self.alternate else ""
        output = self._fed(undo_settings(self._emulator)) + self._scroll_away()
        if last_seen:  # the alternate screen has no scrollback, and may hold the reason why the program died
            output += self._fed(last_seen)
            self.finish()
            output += self._scroll_away()
        self._emulator.status = Status()
        self._emulator.window.sequences.clear()
        self.take_notices()
        return output

    def _scroll_away(self) -> bytes:
        used = max((y + 1 for y, row in enumerate(self.visible()) if row), default=0)
        # These line feeds end no line of any program's, so they go to a transcript that is thrown away.
        transcript, self._emulator.transcript = self._emulator.transcript, Transcript(self.rows)
        output = self._fed(f"\x1b[{self.rows}H" + "\n" * used + "\x1b[H\x1b[J")
        self._emulator.transcript = transcript
        return output

    def _fed(self, output: str) -> bytes:
        self.feed(data := output.encode())
        return data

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
    def next_cursor(self) -> int:
        """The number that the transcript will give to its next line."""
        return self._emulator.transcript.next_cursor

    @property
    def cursor_number(self) -> int:
        """The transcript's number for the cursor's line, which may be one that is being drawn again."""
        page, transcript = self._emulator.page, self._emulator.transcript
        row = page.rows[page.line_start(self._emulator.cursor.y)]
        return transcript.revisions.number(row.entry) if row.entry >= 0 else transcript.next_cursor

    def unfinished_lines(self) -> list[str]:
        """The text down to the cursor's line that is not in the transcript yet, as no line feed ended it."""
        page = self._emulator.page
        end = first = 0 if self.alternate else self._emulator.cursor.y + 1
        while first and page.rows[first - 1].entry == UNCOUNTED:
            first -= 1
        spans = (span for span in page.line_spans(first, end) if page.rows[span[0]].entry == UNCOUNTED)
        return list(filter(None, itertools.starmap(page.line_text, spans)))

    @property
    def on_line(self) -> Callable[[int, str], None] | None:
        """Gets each logical line's number and text as a line feed ends it, or as it is lost unreported.

        It is called during `feed`, and must not use the screen.
        """
        return self._emulator.transcript.on_line

    @on_line.setter
    def on_line(self, listener: Callable[[int, str], None] | None) -> None:
        self._emulator.transcript.on_line = listener

    def read(self, cursor: int | None, limit: int | None) -> Lines:
        """The first completed lines from `cursor` on; without one, the last of the history and screen."""
        if cursor is not None:
            return self._emulator.transcript.read(self._emulator.main, cursor, limit)
        return text.last_lines(self._emulator, limit, self._loops.text_of)

    @property
    def history_rows(self) -> int:
        return len(self._emulator.main.history.items)

    def fingerprint(self) -> int:
        return text.fingerprint(self._emulator)

    def shown(self) -> Shown:
        """It goes on using this screen, which must not change meanwhile."""
        return Shown(self._emulator, self._loops.text_of)

    @property
    def overflowed(self) -> bool:
        """Whether rows have left the scrollback since it was last cleared."""
        return self._emulator.main.history.dropped > 0

    def note_loss(self) -> None:
        """It stands in for a screen whose text is gone, so it counts as having overflowed."""
        self._emulator.main.history.dropped += 1

    # The transcript, for a log

    def hold_lines(self) -> None:
        """From now on, keep the lines that leave the transcript until the next `take_lines`."""
        log = self._emulator.transcript.log
        log.spill = log.spill or []

    def take_lines(self, cursor: int, *, everything: bool = False) -> list[Stretch]:
        """The completed lines from `cursor` on. A program can still redraw the last screenful, so that is
        left for a later call unless `everything` is asked for.
        """
        emulator = self._emulator
        log = emulator.transcript.log
        tallest = log.limit - emulator.scrollback  # the most rows that the screen has had
        taken = list(stretches.held(emulator.transcript, cursor, 0 if everything else tallest))
        if log.spill:
            log.spill.clear()
        return taken

    def stretches(self, cursor: int) -> Iterator[Stretch]:
        """The completed lines from `cursor` on, and then an empty stretch at the next line's number."""
        transcript = self._emulator.transcript
        yield from stretches.held(transcript, cursor)
        yield stretches.empty_at(transcript, transcript.count)

    @property
    def oldest(self) -> Stretch:
        """An empty stretch at the transcript's first line."""
        transcript = self._emulator.transcript
        return stretches.empty_at(transcript, transcript.log.dropped)

    def unseen(self, cursor: int, lines: list[str]) -> list[str]:
        """Leave out what a reader with this cursor got before a repaint moved it."""
        return self._emulator.transcript.revisions.unseen(cursor, lines)

    def skip_to(self, cursor: int) -> bool:
        """Number the next line `cursor`, and say so, if the transcript has not got that far."""
        transcript = self._emulator.transcript
        if behind := transcript.next_cursor < cursor:
            stretches.skip_to(transcript, cursor)
        return behind

    # Whole state

    def snapshot(self, scrollback: int | None = None) -> str:
        snapshot = Snapshot(self._emulator, self._loops.paint, self._loops.rewrap)
        return snapshot.render(scrollback) + self._parser.opened

    def copy(self) -> Self:
        """A screen in the same state, which a thread can go over while this one takes more output."""
        twin = type(self).__new__(type(self))
        twin._adopt(self._parser.copy(), self.cols, self.engine)
        return twin

    def checkpoint(self) -> bytes:
        return checkpoint.dump(self._parser, self.cols)

    @classmethod
    def restore(
        cls, data: bytes, scrollback: int, engine: Engine | None = None, *, vetted: bool = False
    ) -> Self:
        """Raises ValueError if `data` is damaged, and OrcaError if a newer release wrote it.

        Checking the state is most of the work. With `vetted`, which says that this process has made or
        checked this checkpoint before, its checksum is enough.
        """
        screen = cls.__new__(cls)
        screen._adopt(*checkpoint.load(data, scrollback, vetted), engine)
        return screen

    # Status and modes

    def take_notices(self) -> list[Notice]:
        return self._emulator.notices.take()

    def take_attention(self) -> bool:
        """Whether the bell has rung since the last call."""
        status = self._emulator.status
        attention, status.attention = status.attention, False
        return attention

    def reset_input_modes(self) -> None:
        """Stop viewers of a terminal whose program is gone from sending it reports."""
        emulator = self._emulator
        emulator.mode -= modes.INPUT
        emulator.end_frame()
        emulator.reset_keyboard()
        emulator.window.reset()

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
        return self._emulator.keyboard_flags

    @property
    def modify_other_keys(self) -> int:
        return self._emulator.modify_other_keys
