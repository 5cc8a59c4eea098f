"""A shell's latest run, and those with a `clientMutationId`, which a repeated call picks up again."""

import time
from dataclasses import dataclass

from orca_daemon.terminals.input.ledger import Ledger
from orca_daemon.terminals.shell.command import Command
from orca_daemon.terminals.storage.commands import MAX_TEXT
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import Mutation


@dataclass(slots=True)
class Ran:
    """Its output is not kept, since that can be rendered from the ring again."""

    command: Command
    began: float  # Unix time
    seconds: float | None = None  # once it has ended

    @property
    def duration_ms(self) -> int:
        return round(1000 * (time.time() - self.began if self.seconds is None else self.seconds))


class Runs:
    def __init__(self, memory: Memory) -> None:
        self.ledger = Ledger(memory, Slot.RUNS, Ran)
        # One that an earlier daemon left unfinished goes on following the marks.
        last = self.ledger.entries[-1][1] if self.ledger.entries else None
        self._open = last if last and last.seconds is None else None
        self.latest: Command | None = self._open.command if self._open else None

    def begin(self, command: Command, mutation: Mutation | None) -> None:
        """Call this before the command is sent: after a crash, it is better lost than run twice."""
        self._close()
        self.latest = command
        if mutation:
            command.text = command.text[: MAX_TEXT + 1]  # as much as the list of commands needs
            self._open = Ran(command, time.time())
            self.ledger.add(mutation, self._open)

    def store(self) -> None:
        if self._open and self._open.command.ended:
            self._close()
        elif self._open:
            self.ledger.store()

    def give_up(self) -> list[tuple[Mutation, Ran]]:
        """The shell is gone, so no end will come. Return what the next one must remember."""
        self._close()
        return self.ledger.entries

    def _close(self) -> None:
        if ran := self._open:
            ran.command.text, ran.seconds, self._open = "", time.time() - ran.began, None
            self.ledger.store()
