"""The kinds of wait. Each sleeps until the terminal changes, or a quiet spell has lasted long enough."""

import time
from collections.abc import Callable
from functools import cached_property, partial

from msgspec import UNSET
from msgspec.structs import replace

from orca_daemon.concurrency import Share
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import WaitParams, WaitResult
from orca_daemon.terminals.lifecycle import Lifecycle
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.program.activity import Activity
from orca_daemon.terminals.program.answer import reported_answer
from orca_daemon.terminals.program.drawing import has_drawn
from orca_daemon.terminals.program.ending import Ended, program_end
from orca_daemon.terminals.program.opinion import SETTLED
from orca_daemon.terminals.program.tracker import Tracker
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.waits.text import TextWaits

# A check gives the result, or else in how many seconds to check again: None for only at the next change.
_Check = Callable[[], WaitResult | float | None]

# While another program has the terminal, these would describe that program as if it were the launch.
_ABOUT_THE_LAUNCH = ("prompt", "tui-idle", "blocked", "settled")


class Waits:
    def __init__(
        self,
        life: Lifecycle,
        output: Output,
        shell: Shell,
        activity: Activity,
        tracker: Tracker | None,  # None if the program ended under an earlier daemon
        *,
        hooks: bool,
        start_offset: int,
    ) -> None:
        self._life = life
        self._output = output
        self._shell = shell
        self._activity = activity
        self._tracker = tracker
        self._hooks = hooks
        self._start_offset = start_offset

    @cached_property
    def _text(self) -> TextWaits:
        return TextWaits(self._life, self._output, self._shell)

    async def wait(self, params: WaitParams, share: Share, *, may_pause: bool) -> WaitResult:
        """With `may_pause`, a text wait slows a flood rather than miss part of it."""
        self._refuse_bad(params)
        params = replace(
            params, since=self._in_this_run(params.since), also_since=self._in_this_run(params.also_since)
        )
        deadline = time.monotonic() + params.timeout_ms / 1000
        lost = self._launch_lost
        ended = _either(lost, partial(self._program_ended, params.since)) if params.while_running else _never
        if params.pattern is not None:
            give_up = ended if params.while_running else None
            since, with_screen = params.since, params.since is None
            result = await self._text.wait(
                params.pattern,
                params.also_since if with_screen else since,
                deadline,
                share,
                with_screen=with_screen,
                may_pause=may_pause,
                give_up=give_up,
            )
        elif params.for_ == "exit" and not params.while_running:
            if self._shell.ends_with_launch and self._shell.startup:
                await self._until(_either(lost, self._typed), deadline, share)
            result = (self._shell.ends_with_launch and lost()) or await self._exit(deadline)
        elif params.for_ in _ABOUT_THE_LAUNCH:
            result = await self._until(
                _either(lost, _either(self._check_for(params), ended)), deadline, share
            )
        else:
            result = await self._until(_either(self._check_for(params), ended), deadline, share)
        result.warnings = self.launch_warnings() or UNSET
        if result.reason == "exited" and params.for_ == "launched":
            result = (
                WaitResult(satisfied=False, reason="not_launched", warnings=result.warnings)
                if result.warnings
                else WaitResult(satisfied=True)
            )
        if result.reason == "exited":
            if not self._life.running:
                result.exit_code, result.signal = self._life.exit.code, self._life.exit.signal
            if params.for_ == "settled" or (params.for_ == "exit" and not self._life.running):
                result.satisfied, result.reason = True, UNSET
        if tracker := self._tracker:
            if params.for_ not in ("blocked", "settled"):  # those give the state that satisfied them
                share.charge(tracker.look)
            result.program = tracker.program
            if params.for_ == "settled" and result.satisfied and tracker.program:
                answer = await reported_answer(tracker, self._output, deadline, hooks=self._hooks)
                result.answer = answer.text if answer else UNSET
        return result

    def launch_warnings(self) -> list[str]:
        startup = self._shell.startup
        why = startup.message if startup and startup.state == "abandoned" else None
        return [why] if (why := why or self._shell.holdup(of_launch=True)) else []

    async def until_started(self, seconds: float) -> None:
        """Wait until the launch has been typed, or it is known why not."""
        deadline = time.monotonic() + seconds
        while self._launched() is None and await self._output.changes.wait_before(deadline):
            pass

    def _launch_lost(self) -> WaitResult | None:
        return WaitResult(satisfied=False, reason="not_launched") if self._shell.lost_launch else None

    def _typed(self) -> WaitResult | None:
        return None if self._shell.startup else WaitResult(satisfied=True)

    def _launched(self) -> WaitResult | None:
        if not (startup := self._shell.startup):
            return WaitResult(satisfied=True)
        return None if startup.state == "starting" else WaitResult(satisfied=False, reason="not_launched")

    def _in_this_run(self, offset: int | None) -> int | None:
        """What a server said before its restart does not show that it is up."""
        return None if offset is None else max(offset, min(self._start_offset, self._output.ring.end))

    def _check_for(self, params: WaitParams) -> _Check:
        match params.for_:
            case "idle":
                return self._idle(params)
            case "prompt":
                return self._prompt(params)
            case "launched":
                return self._launched
            case "tui-idle":
                return self._tui_idle(params)
            case "blocked":
                return self._state_in(("blocked",), params.since)
            case "settled":
                return _either(
                    self._state_in(SETTLED, params.since), partial(self._program_ended, params.since)
                )
        return _never

    def _refuse_bad(self, params: WaitParams) -> None:
        if params.for_ == "text" and params.pattern is None:
            raise OrcaError("invalid_argument", "A wait for text needs a pattern.")
        if params.for_ != "text" and params.pattern is not None:
            raise OrcaError(
                "invalid_argument", f"A pattern goes with a wait for text, not for {params.for_}."
            )
        if params.also_since is not None and (params.for_ != "text" or params.since is not None):
            raise OrcaError("invalid_argument", "alsoSince goes with a wait for text that has no since.")
        for name, offset in (("since", params.since), ("alsoSince", params.also_since)):
            if (offset or 0) > (end := self._output.ring.end):
                raise OrcaError(
                    "invalid_argument", f"{name} is {offset}, but the output ends at offset {end}."
                )

    async def _exit(self, deadline: float) -> WaitResult:
        life = self._life
        while life.running:
            if not await life.changes.wait_before(deadline):
                return WaitResult(satisfied=False, reason="timeout")
        return WaitResult(satisfied=True, exit_code=life.exit.code, signal=life.exit.signal)

    async def _until(self, check: _Check, deadline: float, share: Share) -> WaitResult:
        while True:
            await share.turn()
            if not self._life.running:
                return WaitResult(satisfied=False, reason="exited")
            if isinstance(outcome := share.charge(check), WaitResult):
                return outcome
            if not await self._output.changes.wait_before(deadline, outcome):
                return WaitResult(satisfied=False, reason="timeout")

    def _may_rest(self, since: int | None) -> bool:
        return not self._shell.input_pending and (since is None or self._output.ring.end > since)

    def _idle(self, params: WaitParams) -> _Check:
        def check() -> WaitResult | float | None:
            if not self._may_rest(params.since):
                return None
            return _once_past(self._activity.last_event + params.idle_ms / 1000, WaitResult(satisfied=True))

        return check

    def _prompt(self, params: WaitParams) -> _Check:
        def check() -> WaitResult | float | None:
            shell = self._shell
            ask_again = shell.check_marks("A wait for the prompt", of_commands=False)
            if not (shell.at_prompt() and self._may_rest(params.since)):
                return ask_again
            return _once_past(
                shell.prompt.settled_at, WaitResult(satisfied=True, exit_code=shell.prompt.status)
            )

        return check

    def _tui_idle(self, params: WaitParams) -> _Check:
        activity, look, changed_at = self._activity, None, 0.0

        def check() -> WaitResult | float | None:
            nonlocal look, changed_at
            before, look = look, self._output.screen.fingerprint()
            if look != before:
                changed_at = activity.last_event
            if not self._may_rest(params.since) or activity.says_working or self._has_more_to_draw():
                return None
            quiet_since = max(changed_at, self._shell.last_write)
            return _once_past(quiet_since + params.idle_ms / 1000, WaitResult(satisfied=True))

        return check

    def _has_more_to_draw(self) -> bool:
        """Whether the program is starting, says that it works, or has drawn nothing yet."""
        tracker, shell = self._tracker, self._shell
        if tracker and not tracker.stay:
            tracker.look()
        if not (tracker and (program := tracker.program)):
            return False
        if program.state in ("starting", "working") and program.source != "output":
            return True
        return not has_drawn(self._output, shell.command_start)

    def _state_in(self, states: tuple[str, ...], since: int | None) -> _Check:
        tracker, first = self._tracker, None

        def check() -> WaitResult | float | None:
            nonlocal first
            assert tracker
            if first is None:
                tracker.look()
                first = (tracker.standing, tracker.standing and tracker.standing.entries)
            if not (stay := tracker.stay) or stay.standing.state not in states or self._shell.input_pending:
                return None
            standing = stay.standing
            entered_meanwhile = standing is not first[0] or standing.entries != first[1]
            if since is not None and not (entered_meanwhile or standing.entered_after(since)):
                return None
            # An agent that has just been sent Enter has not yet shown that it took it.
            moment = standing.turn_expected_until() if stay.profile or standing.prompted else 0.0
            return _once_past(moment, WaitResult(satisfied=True))

        return check

    def _program_ended(self, since: int | None) -> WaitResult | float | None:
        end = program_end(self._tracker, self._shell, self._output, since) if self._tracker else None
        return (
            WaitResult(satisfied=False, reason="exited", exit_code=end.status)
            if isinstance(end, Ended)
            else end
        )


def _never() -> None:
    return None


def _either(first: _Check, second: _Check) -> _Check:
    def check() -> WaitResult | float | None:
        pauses = []
        for one in (first, second):
            if isinstance(outcome := one(), WaitResult):
                return outcome
            pauses.append(outcome)
        return min(filter(None, pauses), default=None)

    return check


def _once_past(moment: float, result: WaitResult) -> WaitResult | float:
    left = moment - time.monotonic()
    return left if left > 0 else result
