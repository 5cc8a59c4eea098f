"""The kinds of wait. Each sleeps until the terminal changes, or a quiet spell has lasted long enough."""

import time
from collections.abc import Callable
from functools import cached_property

from orca_daemon.concurrency import Share
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import WaitParams, WaitResult
from orca_daemon.terminals.lifecycle import Lifecycle
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.program.activity import Activity
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.waits.text import TextWaits

# A check gives the result, or else in how many seconds to check again: None for only at the next change.
_Check = Callable[[], WaitResult | float | None]


class Waits:
    def __init__(self, life: Lifecycle, output: Output, shell: Shell, activity: Activity) -> None:
        self._life = life
        self._output = output
        self._shell = shell
        self._activity = activity

    @cached_property
    def _text(self) -> TextWaits:
        return TextWaits(self._life, self._output, self._shell)

    async def wait(self, params: WaitParams, share: Share, *, may_pause: bool) -> WaitResult:
        """With `may_pause`, a text wait slows a flood rather than miss part of it."""
        self._refuse_bad(params)
        deadline = time.monotonic() + params.timeout_ms / 1000
        if params.pattern is not None:
            result = await self._text.wait(params.pattern, params.since, deadline, share, may_pause=may_pause)
        elif params.for_ == "exit":
            result = await self._exit(deadline)
        else:
            make_check = {"idle": self._idle, "prompt": self._prompt, "tui-idle": self._tui_idle}[params.for_]
            result = await self._until(make_check(params), deadline, share)
        if result.reason == "exited":
            result.exit_code, result.signal = self._life.exit.code, self._life.exit.signal
        return result

    def _refuse_bad(self, params: WaitParams) -> None:
        if params.for_ == "text" and params.pattern is None:
            raise OrcaError("invalid_argument", "A wait for text needs a pattern.")
        if params.for_ != "text" and params.pattern is not None:
            raise OrcaError(
                "invalid_argument", f"A pattern goes with a wait for text, not for {params.for_}."
            )
        if (params.since or 0) > (end := self._output.ring.end):
            raise OrcaError(
                "invalid_argument", f"since is {params.since}, but the output ends at offset {end}."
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
            if not self._may_rest(params.since) or activity.says_working:
                return None
            quiet_since = max(changed_at, self._shell.last_write)
            return _once_past(quiet_since + params.idle_ms / 1000, WaitResult(satisfied=True))

        return check


def _once_past(moment: float, result: WaitResult) -> WaitResult | float:
    left = moment - time.monotonic()
    return left if left > 0 else result
