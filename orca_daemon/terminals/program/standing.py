"""A program's state: what each source says, which of them wins, and when the state was entered. No I/O.

In falling rank the sources are the program's own reports, a profile's rules, the tty and the output. Of the
two kinds of report, OSC 7501 and `terminal.report`, the later counts.
"""

import enum
import re
import time

import msgspec

from orca_daemon.agents import Verdict
from orca_daemon.terminals.program.opinion import AT_REST, SETTLED, Opinion
from orca_daemon.terminals.program.screen_reading import ScreenReading
from orca_daemon.terminals.program.status_protocol import Records

# After Enter, an agent has this long to show that a turn has begun. Until then its old state means nothing.
TURN_START_SECONDS = 5.0
# On a busy machine it can take longer, so there is more patience when a turn is sure to come and to show.
SURE_TURN_SECONDS = 30.0
QUICK_TURN_SECONDS = 3.0  # lines have been printed and the box is back, so the rules may have missed the turn
_FIRST_CHARACTER = re.compile(rb"(?:\x1b\[200~)?\s*([^\x00-\x20\x7f])")

NOTHING_KNOWN = Opinion("output", "no recent output", "unknown")


class Key(enum.Enum):
    """What a piece of input amounts to."""

    ENTER = enum.auto()
    INTERRUPT = enum.auto()
    LETTER = enum.auto()
    OTHER = enum.auto()


class Reports(msgspec.Struct):
    """What the program has said of itself."""

    records: Records = msgspec.field(default_factory=Records)
    call: Opinion | None = None  # from `terminal.report`
    screen_at_call: str | None = None  # the rules' verdict, so that a later change can be told
    answer: str | None = None  # of the latest turn
    answer_cut: bool = False
    session: str | None = None
    giver: int | None = None  # the job with which all this ends. None: it lasts until the shell's prompt


class Standing(msgspec.Struct):
    origin: float = (
        0.0  # when it was made. It names the program, which may be several jobs of one command line
    )
    reports: Reports = msgspec.field(default_factory=Reports)
    screen: ScreenReading = msgspec.field(default_factory=ScreenReading)
    winner: Opinion = NOTHING_KNOWN
    seen: bool = False  # a person has dealt with this `done` or `error`
    renewed: bool = False  # the same state was given anew, and `decide` is to count it as entered
    entries: int = 0  # how many states have been entered
    entered_at: int = 0  # the output offset of the latest entry
    entered_time: float = 0.0
    entered_after_input: bool = False  # it answered the latest input, and no output came between the two
    input_at: int | None = None  # the output offset of the latest input
    submitted_at: float | None = None  # the moment of an Enter that no new state has answered yet
    typed_into_box: bool = False  # a draft in the prompt box would be a person's
    shows_work: bool = False  # the profile has a rule for work
    is_prompt: bool | None = None  # the text in the box is no slash command. None before its first character
    # Of the latest Enter:
    patience: float = TURN_START_SECONDS
    begins_turn: bool = False  # it submitted text that is no slash command
    prompted: bool = False  # `terminal.prompt` pressed it
    line_at_submit: int = 0  # the number of the cursor's line

    @property
    def state(self) -> str:
        return "idle" if self.seen and self.winner.state in AT_REST else self.winner.state

    @property
    def message(self) -> str | None:
        """A report may say only that the program is blocked, or has failed. The rules may know more."""
        winner, seen = self.winner, self.screen.latest
        if self.state != winner.state:
            return None
        return winner.message or (seen.message if seen and seen.state == winner.state else None)

    @property
    def screen_lags(self) -> bool:
        """A report has settled the state, and the rules do not see that yet."""
        states = AT_REST if self.winner.state in AT_REST else ("blocked",)
        return self.winner.source == "report" and self.screen.latest_state not in states

    def entered_after(self, offset: int) -> bool:
        return self.entered_at > offset or (self.entered_at == offset and self.entered_after_input)

    def turn_expected_until(self) -> float:
        return 0.0 if self.submitted_at is None else self.submitted_at + self.patience

    # What the sources say

    def take_record(self, body: str) -> None:
        records = self.reports.records
        before = records.opinion()
        if records.apply(body):
            self.reports.call = None
            after = records.opinion()
            # A whole turn may pass within one read, and leave the same state as before.
            if after and after is not before and (self.submitted_at or after.state != self.winner.state):
                self.renewed = True
                if after.state == "working" and self.winner.state in AT_REST:
                    self.reports.answer = None

    def take_call(self, opinion: Opinion) -> None:
        reports = self.reports
        reports.call = None if opinion.state == "unknown" else opinion
        reports.screen_at_call = self.screen.latest_state
        self.renewed = opinion.state in SETTLED

    def take_verdict(self, verdict: Verdict | None, now: float, *, half_drawn: bool = False) -> None:
        """Hooks miss events, such as Escape, so a call gives way to a later change on the screen."""
        screen, reports = self.screen, self.reports
        screen.turn_is_due = self.submitted_at is not None and self.begins_turn and self.shows_work
        screen.take(verdict, now, half_drawn=half_drawn)
        if not (reports.call and verdict and screen.due is None):
            return
        if reports.call.state in (AT_REST if verdict.state == "idle" else (verdict.state,)):
            reports.screen_at_call = verdict.state
        elif verdict.state != reports.screen_at_call or (
            reports.call.state == "working" and screen.just_interrupted(now)
        ):
            reports.call = None

    def ranked(self) -> tuple[Opinion | None, ...]:
        return self.reports.call, self.reports.records.opinion(), self.screen.opinion()

    def decide(self, fallback: Opinion, offset: int) -> None:
        """`fallback` is the best of the sources below the profile, and `offset` the end of the output."""
        before, winner = self.winner, next(filter(None, self.ranked()), fallback)
        other_question = winner.source == before.source and winner.state in SETTLED and winner != before
        asks_again = winner.source == "tty" and self.submitted_at and offset > (self.input_at or 0)
        if self.renewed or other_question or asks_again or winner.state != before.state:
            self.entries, self.entered_time = self.entries + 1, time.monotonic()
            self.entered_at, self.entered_after_input = offset, self.input_at == offset
            self.seen, self.renewed = winner.source == "profile" and self.screen.seen, False
            # A prompt waits for the last turn's answer, so one that has come since is this turn's.
            answers_prompt, self.submitted_at = self.prompted and self.submitted_at, None
            if winner.state == "working" and before.state in AT_REST:
                if not answers_prompt:
                    self.reports.answer = None
                if winner.source != "output" or not self.shows_work:  # else it may be half a frame
                    self.is_prompt = None
        self.winner = winner

    def give_up_on_turn(self, now: float, offset: int, line: int | None) -> None:
        """An Enter that began no turn, such as a slash command's, leaves the program settled anew.

        `line` is the number of the cursor's line, on the main screen.
        """
        screen = self.screen
        if self.submitted_at is None or offset <= (self.input_at or 0):
            return
        answered = self.begins_turn and screen.recognised and (line or 0) > self.line_at_submit + 1
        if answered:
            self.patience = QUICK_TURN_SECONDS
        if screen.recognised:
            over = screen.latest_state in SETTLED and not screen.draft
        else:  # with no rules, the program may be at work and report only the end
            over = self.prompted and not self.begins_turn
        if over and now >= self.turn_expected_until() and self.winner.state in SETTLED:
            self.renewed = True
            if answered:
                screen.finished, screen.seen = True, False
            self.decide(self.winner, offset)
            self.seen = not answered

    # What a person does

    def mark_seen(self) -> None:
        self.seen = self.screen.seen = True

    def take_text(self, data: bytes) -> None:
        if (
            self.is_prompt is None
            and self.winner.state in AT_REST
            and (first := _FIRST_CHARACTER.match(data))
        ):
            self.is_prompt = first[1] != b"/"

    def take_input(self, now: float, offset: int, key: Key) -> None:
        self.input_at, self.entered_after_input = offset, False
        self.mark_seen()
        state = self.winner.state
        if key is Key.INTERRUPT:
            self.screen.interrupted_at, self.is_prompt = now, None
        elif key is Key.ENTER or (key is Key.LETTER and state == "blocked"):  # a letter may answer a dialog
            self.begins_turn, self.prompted = bool(self.is_prompt), False
            self.patience = SURE_TURN_SECONDS if self.is_prompt and self.shows_work else TURN_START_SECONDS
            self.screen.interrupted_at, self.typed_into_box, self.is_prompt = None, False, None
            if state in SETTLED and (key is Key.ENTER or self.winner.source != "tty"):
                self.submitted_at = now
            if state in AT_REST:
                self.reports.answer = None
        elif state != "blocked":
            self.typed_into_box = True
