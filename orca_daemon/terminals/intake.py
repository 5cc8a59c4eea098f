"""The hot path: each read of the PTY goes through the filter into the ring, and its readers are told."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from orca_daemon.pty.interface import Exit
from orca_daemon.screen import Mark, OutputFilter, Screen
from orca_daemon.terminals.prompt import Command, Span

if TYPE_CHECKING:
    from orca_daemon.terminals.terminal import Terminal


class Intake:
    def __init__(self, terminal: "Terminal") -> None:
        self.command: Command | None = None  # of the latest `run`
        # Subscribers that have caught up. They are served before this turn of the loop ends.
        self.waiting: set[Callable[[], object]] = set()
        self._terminal = terminal
        self._ring = terminal.ring
        self._filter = OutputFilter(terminal.ring.filter_state)
        self._announced = terminal.ring.end

    def on_output(self, data: bytes) -> None:
        data, queries, marks, plain = self._filter.feed(data)
        terminal, ring, start = self._terminal, self._ring, self._ring.end
        if marks:
            ring.last_mark = marks[-1].kind.encode()
        ring.append(data, self._filter.state)
        if not plain:
            terminal.parser.note_rich(start, ring.end)
        if terminal.startup:
            terminal.startup.on_output(data)
        if queries or marks:
            events: list[tuple[int, bytes | Mark]] = [*queries, *((mark.start, mark) for mark in marks)]
            for position, event in sorted(events, key=lambda event: event[0]):
                if isinstance(event, bytes):
                    self._on_query(start + position, event)
                else:
                    self._on_mark(start, event)
            if marks:  # before a wait can report them; the screen may be far behind
                terminal.saver.prompt_changed()

    def on_batch_end(self) -> None:
        for push in self.waiting:
            push()
        terminal = self._terminal
        if self._ring.end != self._announced:
            self._announced = self._ring.end
            terminal.activity.on_output()
            terminal.saver.save_soon()
        terminal.pulse.fire()
        terminal.parser.wake()

    def on_exit(self, status: Exit) -> None:
        start = self._ring.end
        self._ring.append(self._filter.flush(), b"")
        self._terminal.parser.note_rich(start, self._ring.end)
        self._terminal.on_exit(status)

    def _on_query(self, offset: int, query: bytes) -> None:
        def answer(screen: Screen) -> None:
            if (reply := screen.answer(query)) and self._terminal.live:
                self._terminal.input.add_urgent(reply)

        self._terminal.parser.schedule(offset, answer)

    def _on_mark(self, base: int, mark: Mark) -> None:
        terminal, prompt, status = self._terminal, self._terminal.prompt, mark.status
        if status and status < 0 and sys.platform != "win32":
            status = 128 - status  # nu's way to report a signal, in the other shells' form
        start, end = base + mark.start, base + mark.end
        if mark.kind == "C" and prompt.being_edited:
            self._note(start, prompt.note_command_line)
        elif mark.kind == "B":
            prompt.shell_job = prompt.shell_job or terminal.foreground_pid()
            self._note(end, prompt.note_empty_row)
        prompt.on_mark(mark.kind, Span(start, end, status), self._ring.tail)
        if self.command and not self.command.ended:
            self.command.on_mark(mark.kind, Span(start, end, status), self._ring.tail(start, end))
        if terminal.startup:
            terminal.startup.on_mark(mark.kind)

    def _note(self, offset: int, note: Callable[[Screen], None]) -> None:
        def job(screen: Screen) -> None:
            note(screen)
            self._terminal.saver.prompt_changed()

        self._terminal.parser.schedule(offset, job)
