"""`terminal.dialog`: the question that a program is blocked on, and an id that lasts no longer."""

import hashlib
import re
from collections.abc import Callable
from typing import NamedTuple

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.programs import Dialog
from orca_daemon.protocol.terminals import Program
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.program.attention import Attention
from orca_daemon.terminals.program.tracker import Tracker

# Frames and spinners change while the question stays the same.
_DECORATION = re.compile(r"[^\w!-~]")
_TAIL_LENGTH = 20  # the start of a long answer may have scrolled out of its field


class Dialogs(NamedTuple):
    tracker: Tracker
    output: Output
    attention: Attention

    def current(self) -> Dialog | None:
        if not (program := self._blocked_program()):
            return None
        lines = "\n".join(self.output.screen.live.visible()).strip("\n").split("\n")
        # Two dialogs in a row can look alike, but a key has then answered the first.
        facts = program.since, program.message, self.attention.typed_at, self._text()
        return Dialog(hashlib.sha256(repr(facts).encode()).hexdigest()[:24], lines)

    def require(self, dialog_id: str, typed: str, *, input_waits: bool) -> Callable[[], bool]:
        """Refuse unless that dialog is open. Return the test of whether it still is, once `typed` has gone.

        A letter can answer a dialog by itself, and the Enter after it must not answer the next. So a program
        that has drawn anything must have drawn the text, or the stars of a password.
        """
        dialog, asked = self.current(), self.tracker.program
        if input_waits or not (dialog and asked and dialog.id == dialog_id):
            raise OrcaError(
                "terminal_busy",
                "The dialog has changed or been answered since it was shown, so nothing was typed.",
                reason="dialog_changed",
                program=asked,
            )
        end, tail = self.output.ring.end, _DECORATION.sub("", typed)[-_TAIL_LENGTH:]
        shown = self._text().count(tail)

        def still_open() -> bool:
            now = self._blocked_program()
            if not now or (now.since, now.message) != (asked.since, asked.message):
                return False
            silent = self.output.ring.end == end
            return silent or not tail or now.reason == "auth" or self._text().count(tail) > shown

        return still_open

    def _blocked_program(self) -> Program | None:
        self.tracker.look(thorough=True)
        program = self.tracker.program
        return program if program and program.state == "blocked" else None

    def _text(self) -> str:
        return _DECORATION.sub("", "".join(self.output.screen.live.visible()))
