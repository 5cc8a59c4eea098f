"""Finding the output of a `run` between the shell's marks."""

from dataclasses import dataclass

from orca_daemon.screen import Mark
from orca_daemon.terminals.shell.prompt import Span


@dataclass(slots=True)
class Command:
    """Most shells can put the run's own tag on a pair of marks that fit tightly around its output.

    The shell, the user's hooks and the command itself may print marks too. Those have no tag, and count only
    if the tagged D never comes.
    """

    text: str
    tag: bytes | None
    # The shell prints the only marks that fit, and a tagged C merely says that those come next.
    announced: bool = False
    output: Span | None = None
    tagged: bool = False  # the tagged C has come
    untagged_end: Mark | None = None  # the last D since then that had no tag
    own_marks: bool = False  # so the next D ends it, tagged or not

    @property
    def ended(self) -> bool:
        return self.output is not None and self.output.end is not None

    def on_mark(self, mark: Mark, text: bytes) -> None:
        ours = self.tag is not None and self.tag in text
        if mark.kind == "C" and (self.output is None or ours or self.announced):
            self.output, self.tagged = Span(mark.end), ours or self.tagged
            self.announced = self.announced and ours  # the shell's own has come
            self.own_marks = self.own_marks or self.announced
        elif mark.kind == "D" and (self.output or ours):
            self.tagged = self.tagged or ours
            if ours or self.own_marks or not self.tagged:
                self.end_at(mark.start, mark.status)
            else:
                self.untagged_end = mark

    def end_at(self, offset: int, status: int | None) -> None:
        # With no sign of its tag, the shell ran something other than our line, and the status is of that.
        known = self.tagged or self.tag is None
        self.output = Span(self.output.start if self.output else offset, offset, status if known else None)
