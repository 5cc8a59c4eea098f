"""What a profile's rules have seen over time. No I/O.

A single look can mislead: it may catch half a frame, or the gap between two tool calls. So a verdict that the
program is starting or at rest, or the lack of any verdict, counts only once it has lasted. A dialog counts at
once, unless the program has said that its frame is unfinished. Work that gives way to the prompt box is a
finished turn, unless a person has just interrupted it.
"""

import msgspec

from orca_daemon.agents import Verdict
from orca_daemon.terminals.program.opinion import SETTLED, Opinion
from orca_daemon.terminals.untrusted import one_line

# How long a new verdict must last, by its state. The others count at once.
_MUST_LAST = {"idle": 0.3, "error": 0.3, "starting": 0.3, None: 1.0}
_FRAME_SECONDS = 1.0  # for a frame to end. A killed program may have left one open
_STALL_SECONDS = 5.0  # while a turn is due, for a verdict that would make it seem over before it has begun
_INTERRUPT_SECONDS = 5.0  # a turn that ends this soon after Escape or Ctrl-C was ended by it


class ScreenReading(msgspec.Struct):
    latest: Opinion | None = None  # of the latest look
    latest_since: float = 0.0
    half_drawn: bool = False  # the latest look fell within a frame of synchronized output
    draft: bool = False  # the prompt box holds text
    accepted: Opinion | None = None
    recognised: bool = False  # a rule has seen more than the program's start
    in_turn: bool = False
    turn_is_due: bool = False  # a prompt has been submitted, and no work has shown yet
    queued: bool = False  # the latest work was a prompt that waits. An idle box shows before its turn does
    finished: bool = False  # the last turn ran to its end
    rest: str | None = None  # `idle` or `error`, whichever the rules saw last
    seen: bool = False  # a person has dealt with that, so it is no news when a menu closes and shows it again
    interrupted_at: float | None = None

    @property
    def latest_state(self) -> str | None:
        return self.latest.state if self.latest else None

    @property
    def due(self) -> float | None:
        """When the latest verdict will count, if it does not yet."""
        if self.half_drawn and self.latest_state in SETTLED and self.latest != self.accepted:
            return self.latest_since + _FRAME_SECONDS
        if self.latest_state == (self.accepted.state if self.accepted else None):
            return None
        if (self.turn_is_due and not self.latest) or (self.queued and self.latest_state in ("idle", None)):
            return self.latest_since + _STALL_SECONDS
        return self.latest_since + _MUST_LAST.get(self.latest_state, 0)

    def take(self, verdict: Verdict | None, now: float, *, half_drawn: bool) -> None:
        before, state_before = self.latest, self.latest_state
        self.latest, self.draft, self.half_drawn = None, False, half_drawn
        if verdict:
            message = one_line(verdict.message)
            self.latest = Opinion("profile", verdict.rule, verdict.state, verdict.reason, message)
            self.draft = verdict.draft
        if self.latest_state != state_before or (half_drawn and self.latest != before):
            self.latest_since = now
        if (self.due or now) <= now:
            self._accept(now)
            if verdict and verdict.state != "starting":
                self.queued = verdict.queued

    def opinion(self) -> Opinion | None:
        if self.accepted and self.accepted.state == "idle" and self.finished:
            return msgspec.structs.replace(self.accepted, state="done")
        return self.accepted

    def just_interrupted(self, now: float) -> bool:
        return self.interrupted_at is not None and now - self.interrupted_at < _INTERRUPT_SECONDS

    def _accept(self, now: float) -> None:
        self.accepted, state = self.latest, self.latest_state
        self.recognised |= state not in (None, "starting")
        if state == "working":
            self.in_turn = True
        elif state == "starting":
            self.in_turn = self.finished = False
        elif state in ("idle", "error"):
            self.seen &= state == self.rest and not self.in_turn
            self.rest = state
            if self.in_turn:
                self.in_turn, self.finished = False, state == "idle" and not self.just_interrupted(now)
