"""`terminal.wait`. Each kind sleeps until the terminal's pulse, or the end of a quiet spell."""

import asyncio
import time

from msgspec import UNSET

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import WaitParams, WaitResult
from orca_daemon.screen import Screen
from orca_daemon.terminals.terminal import Terminal
from orca_daemon.terminals.text_wait import wait_for_text

_SAMPLE_SECONDS = 0.02  # the least time between two looks at a changing screen
_STARTING_SECONDS = 1.0  # between checks that a starting shell can still give marks


async def wait(terminal: Terminal, params: WaitParams, *, may_pause: bool) -> WaitResult:
    """With `may_pause`, a text wait slows a flood rather than miss part of it."""
    if params.for_ == "text" and params.pattern is None:
        raise OrcaError("invalid_argument", "A wait for text needs a pattern.")
    if params.for_ != "text" and params.pattern is not None:
        raise OrcaError("invalid_argument", f"A pattern goes with a wait for text, not for {params.for_}.")
    if (params.since or 0) > terminal.ring.end:
        raise OrcaError(
            "invalid_argument", f"since is {params.since}, but the output ends at offset {terminal.ring.end}."
        )
    deadline = time.monotonic() + params.timeout_ms / 1000
    truncated = params.for_ == "text" and params.since is not None and params.since < terminal.ring.start
    if params.pattern is not None:
        result = await wait_for_text(terminal, params.pattern, params.since, deadline, may_pause=may_pause)
    else:
        result = await _KINDS[params.for_](terminal, params, deadline)
    if result:
        return result
    result = WaitResult(satisfied=False, reason="timeout", truncated=truncated or UNSET)
    if not terminal.running:
        result.reason, result.exit_code, result.signal = (
            "exited",
            terminal.record.exit_code,
            terminal.record.signal,
        )
    return result


def check_marks(terminal: Terminal, needed_for: str, *, promised: bool) -> float | None:
    """Refuse a shell without marks. While it is too early to tell, say how soon to ask again."""
    unseen = terminal.prompt.last_mark == " "
    if not promised or (unseen and terminal.startup and terminal.startup.marks_missing):
        raise OrcaError(
            "unsupported",
            f"{needed_for} needs prompt marks that this terminal's shell ({terminal.record.shell}) does not "
            "give. Use send, and wait for text.",
        )
    return _STARTING_SECONDS if unseen else None


def _may_rest(terminal: Terminal, since: int | None) -> bool:
    return not terminal.input_pending and (since is None or terminal.ring.end > since)


async def _exit(terminal: Terminal, params: WaitParams, deadline: float) -> WaitResult | None:
    while terminal.running:
        if not await terminal.pulse.wait_before(deadline):
            return None
    return WaitResult(satisfied=True, exit_code=terminal.record.exit_code, signal=terminal.record.signal)


async def _idle(terminal: Terminal, params: WaitParams, deadline: float) -> WaitResult | None:
    while terminal.running:
        left = None
        if _may_rest(terminal, params.since):
            left = terminal.activity.last_event + params.idle_ms / 1000 - time.monotonic()
            if left <= 0:
                return WaitResult(satisfied=True)
        if not await terminal.pulse.wait_before(deadline, left):
            break
    return None


async def _prompt(terminal: Terminal, params: WaitParams, deadline: float) -> WaitResult | None:
    while terminal.running:
        promised = terminal.record.prompt_marks or terminal.prompt.last_mark != " "
        left = check_marks(terminal, "A wait for the prompt", promised=promised)
        if terminal.at_prompt() and _may_rest(terminal, params.since):
            left = terminal.prompt.settled_at - time.monotonic()
            if left <= 0:
                return WaitResult(satisfied=True, exit_code=terminal.prompt.status)
        if not await terminal.pulse.wait_before(deadline, left):
            break
    return None


async def _tui_idle(terminal: Terminal, params: WaitParams, deadline: float) -> WaitResult | None:
    look, seen, changed_at = None, -1, terminal.activity.last_event
    while terminal.running:
        if seen != terminal.ring.end:
            seen = terminal.ring.end
            before, look = look, await terminal.parser.inspect(Screen.fingerprint)
            if look != before:
                changed_at = terminal.activity.last_event
        left = None
        if _may_rest(terminal, params.since) and not terminal.activity.says_working:
            quiet_since = max(changed_at, terminal.input.last_write)
            left = quiet_since + params.idle_ms / 1000 - time.monotonic()
            if left <= 0:
                return WaitResult(satisfied=True)
        if seen != terminal.ring.end and time.monotonic() < deadline:
            await asyncio.sleep(_SAMPLE_SECONDS)
        elif not terminal.running or not await terminal.pulse.wait_before(deadline, left):
            break
    return None


_KINDS = {"exit": _exit, "idle": _idle, "prompt": _prompt, "tui-idle": _tui_idle}
