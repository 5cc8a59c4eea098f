"""`terminal.prompt`: wait for the prompt box, paste the text, press Enter once, and follow the turn."""

import asyncio
import time
from dataclasses import dataclass, field

import msgspec
from msgspec import UNSET, UnsetType

from orca_daemon.agents import pad_prompt
from orca_daemon.concurrency import Share, Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.programs import PromptParams, PromptResult
from orca_daemon.terminals.input.keys import clean_paste
from orca_daemon.terminals.input.ledger import Ledger
from orca_daemon.terminals.input.queue import InputQueue
from orca_daemon.terminals.input.send import Sender
from orca_daemon.terminals.lifecycle import Lifecycle
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.program import readiness
from orca_daemon.terminals.program.answer import Answer, Before, drawn_answer, reported_answer
from orca_daemon.terminals.program.ending import Ended, program_end
from orca_daemon.terminals.program.opinion import SETTLED
from orca_daemon.terminals.program.readiness import Box
from orca_daemon.terminals.program.tracker import Stay, Tracker
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.storage.record import Mutation

_TYPING_SECONDS = 35.0  # for the program to read the paste. After that, Enter is not pressed
_STATUS_SECONDS = 2.0  # for the shell to give the status of a program that has gone
_DRAWING_SECONDS = 3.0  # for an agent to draw a paste, or the state that it has reported
_CLEARINGS = 20  # how often the profile's keys are tried on a draft; some delete one line at a time
_ANSWERS_KEPT = 8


class Turn(msgspec.Struct):
    """One prompt. All of it is stored, so that a repeated call can pick it up after a restart."""

    origin: float  # of the standing of the program that got it
    before: Before | None  # None once a later prompt has been typed
    warnings: list[str]
    submitted: bool = False
    offset: int = 0  # of the output at the Enter
    entries: int = 0  # how many states had been entered by then
    receipt: PromptResult | None = None  # what a call that does not wait returns
    result: PromptResult | None = None

    def outcome(self, wait: bool) -> PromptResult | None:
        return self.result if wait else self.receipt or self.result


@dataclass
class Prompter:
    life: Lifecycle
    output: Output
    shell: Shell
    tracker: Tracker
    queue: InputQueue
    sender: Sender
    ledger: Ledger[Turn]
    tasks: Tasks
    hooks: bool
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    _typing: bool = False

    async def prompt(self, params: PromptParams, mutation: Mutation | None, share: Share) -> PromptResult:
        deadline = time.monotonic() + params.timeout_ms / 1000
        if not (turn := self.ledger.find(mutation)):
            try:
                async with asyncio.timeout(params.timeout_ms / 1000):
                    await self._one_at_a_time.acquire()
            except TimeoutError:
                return self._result(None, "timeout")
            try:
                if not (turn := self.ledger.find(mutation)):
                    return await self._take_turn(params, mutation, deadline, share)
            finally:
                self._one_at_a_time.release()
        await self.output.changes.until(lambda: turn.submitted or not self._typing)
        if not turn.submitted and not turn.result:
            raise OrcaError(
                "outcome_unknown",
                "The daemon stopped while it typed this prompt. Read the screen: it may be in the box.",
                reason="partly_typed",
            )
        return turn.outcome(params.wait) or await self._follow(turn, deadline, share)

    async def _take_turn(
        self, params: PromptParams, mutation: Mutation | None, deadline: float, share: Share
    ) -> PromptResult:
        if not clean_paste(params.text).strip():
            raise OrcaError("invalid_argument", "The prompt is blank.")
        stay = await self._await_box(deadline, share)
        if stay and self.hooks and stay.standing.reports.answer is None:
            # A hook that is still on its way would pass the last turn's answer off as this one's.
            await reported_answer(self.tracker, self.output, deadline, hooks=True)
            stay = await self._await_box(deadline, share)
        if not stay:
            return self._result(None, "timeout")
        turn = await self.tasks.complete(self._type(stay, params.text.strip("\r\n"), mutation))
        return turn.outcome(params.wait) or await self._follow(turn, deadline, share)

    async def _await_box(self, deadline: float, share: Share) -> Stay | None:
        tracker, clearings, in_time = self.tracker, 0, True
        while True:
            await share.turn()
            self.life.require_running()
            if why := self.shell.lost_launch:
                raise OrcaError("terminal_busy", f"Nothing was typed. {why}", reason="not_launched")
            dialog, stay = share.charge(lambda: readiness.open_dialog(tracker)), tracker.stay
            outcome: Box | Ended | float | None = None
            if not stay:
                outcome = program_end(tracker, self.shell, self.output, None)
            elif dialog:  # one that has just been answered, or is in half a frame, gets a moment to go
                closed_by = stay.standing.turn_expected_until()
                if stay.standing.state != "blocked":
                    drawn_by = self.queue.last_write + _DRAWING_SECONDS
                    closed_by = max(closed_by, drawn_by, stay.standing.screen.due or 0)
                outcome = closed_by - time.monotonic()
                if outcome <= 0 or not in_time:
                    raise readiness.blocked(tracker, dialog, "Answer it with send, then prompt again.")
            elif not self.shell.input_pending:
                outcome = readiness.box_state(tracker, self.shell, self.output.last_time)
            if isinstance(outcome, Ended) or not (stay or in_time):
                raise readiness.no_program()
            if outcome is Box.EMPTY:
                return stay
            if not in_time:
                return None
            if stay and outcome is Box.DRAFT:
                self._clear_draft(stay, clearings)
                clearings += 1
                continue
            pause = outcome if isinstance(outcome, float) else None
            in_time = await self.output.changes.wait_before(deadline, pause)
            # A working agent draws all the time, and a thorough look at each frame would be wasted.
            while in_time and stay and tracker.stay is stay and stay.standing.state not in SETTLED:
                in_time = await self.output.changes.wait_before(deadline)

    def _clear_draft(self, stay: Stay, clearings: int) -> None:
        """Some agents put an interrupted prompt back in the box. A person's draft is never deleted."""
        profile = self.tracker.occupant and self.tracker.occupant.profile
        persons = stay.standing.typed_into_box and not clearings
        if persons or clearings >= _CLEARINGS or not (profile and profile.clear_keys):
            raise readiness.has_draft(self.tracker)
        self.sender.press(profile.clear_keys)

    async def _type(self, stay: Stay, text: str, mutation: Mutation | None) -> Turn:
        paste, enter, warnings = self.sender.whole_submission(text, pad_prompt if stay.profile else str)
        turn = Turn(stay.standing.origin, Before.of(self.output.screen.live), warnings)
        deadline = time.monotonic() + _TYPING_SECONDS

        def still_the_box() -> bool:
            dialog = readiness.open_dialog(self.tracker)
            turn.offset, turn.entries = self.output.ring.end, stay.standing.entries
            return not dialog and self.tracker.standing is stay.standing and time.monotonic() < deadline

        def has_taken_the_paste() -> bool:
            overdue = time.monotonic() > self.queue.last_write + _DRAWING_SECONDS
            drawn = self.output.ring.end > turn.offset and not self.output.screen.live.synchronized_output
            return overdue or not paste.written or (drawn and self.tracker.is_at_rest())

        # On a busy machine an agent reads the paste long before it has dealt with it. Gemini takes
        # Enter for a line break until a timer has run, and other work can hold that up.
        if stay.standing.screen.latest:  # a rule sees its box, so the paste will show there
            enter.caught_up = has_taken_the_paste
        paste.guard = enter.guard = stay.pid
        paste.allowed, enter.allowed = still_the_box, lambda: bool(paste.written) and still_the_box()
        self._forget_earlier_turns()
        self.ledger.add(mutation, turn)
        self._typing = True
        try:
            self.queue.add(paste, enter)
            while self.queue and not enter.written and await self.output.changes.wait_before(deadline):
                pass
        finally:
            self._typing, turn.submitted = False, bool(enter.written)
            self.output.changes.announce()
            if not paste.written:
                self.ledger.remove(mutation)
        self.life.refuse_if_handed_over()
        if turn.submitted:
            stay.standing.prompted = True
            turn.receipt = msgspec.structs.replace(self._result(turn, None), completed=False)
        else:
            blocked = readiness.open_dialog(self.tracker)
            if paste.written:
                turn.warnings.append("The text was typed, but Enter was not pressed. It may be in the box.")
            turn.result = self._result(
                turn, "blocked" if blocked else "error" if self._stays(turn) else "exited"
            )
        if mutation:
            self.ledger.store()
        return turn

    def _forget_earlier_turns(self) -> None:
        for age, (_, turn) in enumerate(reversed(self.ledger.entries)):
            turn.before = None
            if turn.submitted and not turn.result:  # the box is back, so it has ended, with nobody waiting
                turn.result = self._result(turn, None)
            if turn.result and (age >= _ANSWERS_KEPT or turn.result.answer is None):
                turn.result.answer, turn.result.answer_source, turn.result.truncated = None, None, True

    def _stays(self, turn: Turn) -> Stay | None:
        stay = self.tracker.stay
        return stay if stay and stay.standing.origin == turn.origin else None

    async def _follow(self, turn: Turn, deadline: float, share: Share) -> PromptResult:
        before, reason, answer = turn.before, await self._await_turn(turn, deadline), None
        if turn.result or not before:  # a repeat of this call, or a later prompt, got there first
            return turn.result or self._result(turn, reason)
        exit_code = await self._exit_status() if reason == "exited" else UNSET
        if reason in (None, "error"):
            answer = await reported_answer(self.tracker, self.output, deadline, hooks=self.hooks)
        if reason in (None, "error", "blocked") and not answer:
            await self._await_drawing(turn, deadline)
        result = self._result(turn, reason, answer or await drawn_answer(self.output, share, before))
        result.exit_code = exit_code
        if reason != "timeout" and not turn.result:
            turn.result = result
            if self.ledger.entries and self.life.running:
                self.ledger.store()
        return result

    async def _await_turn(self, turn: Turn, deadline: float) -> str | None:
        """Return why the turn has not completed, if it has not."""
        while (stay := self._stays(turn)) and not turn.result:
            standing = stay.standing
            if standing.entries > turn.entries and standing.state in SETTLED:
                return standing.winner.state if standing.winner.state in ("blocked", "error") else None
            if not await self.output.changes.wait_before(deadline):
                return "timeout"
        self.life.refuse_if_handed_over()
        return "exited"

    async def _await_drawing(self, turn: Turn, deadline: float) -> None:
        """Agents report first, and then draw the dialog or the end of the answer."""
        deadline = min(deadline, time.monotonic() + _DRAWING_SECONDS)
        while (stay := self._stays(turn)) and stay.profile and stay.standing.state in SETTLED:
            if not (stay.standing.screen_lags and await self.output.changes.wait_before(deadline)):
                return
            self.tracker.look()

    async def _exit_status(self) -> int | None:
        deadline = time.monotonic() + _STATUS_SECONDS
        while self.life.running:
            end = program_end(self.tracker, self.shell, self.output, None)
            if isinstance(end, Ended):
                return end.status
            if not await self.output.changes.wait_before(deadline, end):
                return None
        return self.life.exit.code

    def _result(self, turn: Turn | None, reason: str | None, answer: Answer | None = None) -> PromptResult:
        why: str | UnsetType = reason or UNSET
        return PromptResult(
            completed=reason is None,
            submitted=bool(turn and turn.submitted),
            offset=turn.offset if turn else self.output.ring.end,
            program=self.tracker.program,
            answer=answer and answer.text,
            answer_source=answer and answer.source,
            truncated=bool(answer and answer.truncated),
            warnings=turn.warnings if turn else [],
            reason=why,
        )
