"""Carrying a wait, a run or a prompt across a restart of the daemon, or a break in the network.

The call is simply repeated, in a form that makes this safe: it names the terminal by its handle, a run or
prompt has an id by which the daemon knows it again, and a text wait says where in the output it began.

There is no I/O here. `follow` yields steps, which a blocking or an async caller performs; it sends back each
result, or throws in the `OrcaError`.
"""

from __future__ import annotations

import os
import time

from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False  # importing `typing` is a measurable part of a one-shot CLI call
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

    Params = dict[str, Any]
    Steps = Generator["Step", Any, Any]

METHODS = ("terminal.wait", "terminal.run", "terminal.prompt")
DEFAULT_TIMEOUT_MS = 300_000  # repeats the protocol's default, since importing that would load msgspec
OUTAGE_SECONDS = 60.0
REVIVE_SECONDS = 10.0  # whoever killed the daemon gets this long to start the next, with flags of their own
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 0.5
_STEADY_SECONDS = 2.0  # a call that lasts this long has ended the outage; one that drops at once has not

_EFFECTS = {
    "terminal.run": "the command may have been started",
    "terminal.prompt": "the prompt may have been submitted",
}


class Call:
    def __init__(self, method: str, params: Params) -> None:
        self.method, self.params = method, params


class Pause:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Revive:
    """Start the local daemon if it has crashed, and if this caller may start one at all."""


Step = Call | Pause | Revive


def follow(method: str, params: Params, outage_seconds: float = OUTAGE_SECONDS) -> Steps:
    """The steps of one call. The generator returns its result."""
    timeout_ms = DEFAULT_TIMEOUT_MS if params.get("timeoutMs") is None else params["timeoutMs"]
    if outage_seconds <= 0 or type(timeout_ms) is not int or not 0 <= timeout_ms < 2**31:
        return (yield Call(method, params))
    try:
        shown = yield Call("terminal.show", {"terminal": params.get("terminal")})
    except OrcaError as error:
        if error.code == "outcome_unknown":
            raise OrcaError(
                "runtime_unavailable", "The daemon went away, so the call was not sent."
            ) from None
        if error.code != "incompatible_runtime":
            raise
        return (yield Call(method, params))
    # By the time of a repeat, a title could name another terminal.
    params = params | {"terminal": shown["terminal"]["handle"]}
    additions = _additions(method, params, shown)
    repeater = _Repeater(method, params | additions, shown, timeout_ms / 1000, outage_seconds)
    try:
        return (yield from repeater.steps())
    except OrcaError as error:
        if error.code != "incompatible_runtime" or repeater.sent or not additions:
            raise
    return (yield Call(method, params))  # this host is too old to make a repeat safe


def _additions(method: str, params: Params, shown: Any) -> Params:
    if method in _EFFECTS:
        return {} if params.get("clientMutationId") else {"clientMutationId": os.urandom(12).hex()}
    if params.get("for") == "text" and params.get("since") is None and params.get("alsoSince") is None:
        return {"alsoSince": shown.get("offset") or 0}
    return {}


def _is_outage(error: OrcaError) -> bool:
    # An error that has a reason, such as a changed certificate, will not pass with time.
    return error.code in ("outcome_unknown", "runtime_unavailable") and "reason" not in error.data


class _Repeater:
    def __init__(self, method: str, params: Params, shown: Any, timeout: float, outage: float) -> None:
        self.sent = False  # an attempt may have reached the daemon
        self._method, self._params, self._shown = method, params, shown
        self._deadline = time.monotonic() + timeout
        self._outage_seconds = outage

    def steps(self) -> Steps:
        lost_at = None
        while True:
            began = time.monotonic()
            try:
                return (yield Call(self._method, self._params))
            except OrcaError as error:
                if not _is_outage(error):
                    # Its record of the call went with it, and this code would say that nothing was typed.
                    if self.sent and error.code == "terminal_exited" and self._method == "terminal.run":
                        raise self._given_up(
                            "The terminal exited while the daemon was away", for_good=True
                        ) from None
                    raise
                self.sent |= error.code == "outcome_unknown"
            if lost_at is None or time.monotonic() - began > _STEADY_SECONDS:
                lost_at = time.monotonic()
            self._carry_over((yield from self._await_daemon(lost_at)))

    def _await_daemon(self, lost_at: float) -> Steps:
        """Return the terminal as the next daemon shows it."""
        pause, revived = _FIRST_PAUSE_SECONDS, False
        until = min(self._deadline, lost_at + self._outage_seconds)
        while (left := until - time.monotonic()) > 0:
            yield Pause(min(pause, left))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            try:
                if not revived and time.monotonic() - lost_at > REVIVE_SECONDS:
                    revived = True
                    yield Revive()
                return (yield Call("terminal.show", {"terminal": self._params["terminal"]}))
            except OrcaError as error:
                if _is_outage(error):
                    continue
                if self.sent and self._method in _EFFECTS:
                    raise self._given_up(
                        f"The daemon went away. {error.message.rstrip('.')}", for_good=True
                    ) from None
                raise
        raise self._given_up("The daemon went away and did not come back in time")

    def _carry_over(self, shown: Any) -> None:
        """Make the parameters right for the next attempt."""
        params = self._params = dict(self._params)
        params["timeoutMs"] = max(round((self._deadline - time.monotonic()) * 1000), 0)
        before, self._shown = self._shown, shown
        afresh = before.get("epoch") not in (None, shown.get("epoch"))
        if afresh:
            params |= {name: 0 for name in ("since", "alsoSince") if params.get(name) is not None}
        new_shell = before["terminal"]["pid"] != shown["terminal"]["pid"]
        if self.sent and self._method in _EFFECTS and (afresh or new_shell):
            raise self._given_up(
                "The terminal lost its record of the call while the daemon was away", for_good=True
            )

    def _given_up(self, cause: str, *, for_good: bool = False) -> OrcaError:
        if not self.sent:
            return OrcaError("runtime_unavailable", f"{cause}, so the call was not sent.")
        if self._method not in _EFFECTS:
            return OrcaError("outcome_unknown", f"{cause}, so the wait has no result.")
        message = f"{cause}, and {_EFFECTS[self._method]}."
        if for_good:
            return OrcaError("outcome_unknown", f"{message} Read the terminal before you repeat it.")
        identity = self._params["clientMutationId"]
        advice = f"To follow it without typing it again, repeat this with --client-mutation-id {identity}."
        return OrcaError("outcome_unknown", f"{message} {advice}", clientMutationId=identity)
