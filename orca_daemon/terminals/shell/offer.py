"""A command on its way to a shell's hook. No I/O."""

import enum
from dataclasses import dataclass

from orca_daemon.terminals.shell.command import Command
from orca_daemon.terminals.storage.record import Mutation


class Outcome(enum.Enum):
    OPEN = enum.auto()  # the hook has not asked yet
    TAKEN = enum.auto()
    DRAFT = enum.auto()  # the editor holds someone's text, so the hook got nothing
    INTERRUPTED = enum.auto()


@dataclass(slots=True)
class Offer:
    command: Command
    message: bytes
    # Whatever the editor holds is litter, such as an answer that a program left unread, and may be replaced.
    over_litter: bool
    mutation: Mutation | None = None
    outcome: Outcome = Outcome.OPEN
    paused: bool = False  # a hook that asks now gets nothing

    def on_take(self, *, has_draft: bool) -> bool:
        """Say whether the hook gets the command."""
        if self.outcome is not Outcome.OPEN or self.paused:
            return False
        self.outcome = Outcome.DRAFT if has_draft and not self.over_litter else Outcome.TAKEN
        return self.outcome is Outcome.TAKEN

    def hides(self, mark: bytes) -> bool:
        """Whether a mark is one of those that nu prints around the key's handler, as if it were a command."""
        command = self.command
        waiting = self.outcome in (Outcome.OPEN, Outcome.TAKEN) and command.announced and not command.tagged
        return waiting and command.tag is not None and command.tag not in mark
