"""What a verb works with: its flags, one-shot calls to its daemon, and the two forms of output."""

from __future__ import annotations

import os
import time
from functools import cached_property

from orca_cli import output
from orca_cli.usage import UsageError
from orca_daemon.calling import lasting, one_shot
from orca_daemon.calling.capabilities import Gate
from orca_daemon.calling.messages import encode_request
from orca_daemon.calling.target import Target, is_local, local_target, named_target
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_STATUS_SECONDS = 15.0


class Context:
    def __init__(self, params: dict[str, Any], as_json: bool, environment: str | None) -> None:
        self.params = params
        self.as_json = as_json
        self.environment = environment
        self.home = Home()
        self.handles: dict[str, str] = {}  # of the names that have been looked up
        self.unknown_name: object = None  # the terminal or project that a call did not find
        self._may_start = True

    @cached_property
    def named_target(self) -> Target | None:
        """The daemon that --environment or a variable names. None means this home's own."""
        return named_target(self.home, self.environment)

    @property
    def daemon_is_local(self) -> bool:
        return is_local(self.home, self.named_target)

    def local_status(self) -> Any:
        """What `with_caller` needs to know."""
        return self.call("status.get", {}) if self.daemon_is_local else None

    def insist_on_this_machine(self) -> None:
        if self.environment:
            raise UsageError("This verb acts on this machine only, so it cannot take --environment.")
        self.named_target = None

    def never_start(self) -> None:
        self._may_start = False

    def call(self, method: str, params: dict[str, Any] | None = None) -> Any:
        """Make one call, by default with the verb's flags as its parameters. A slow one outlasts restarts."""
        params = self.params if params is None else params
        name = params.get("terminal")
        if name == "." and (own := self._own_terminal()):
            params = params | {"terminal": own}
        try:
            result = (self._follow if method in lasting.METHODS else self._call_once)(method, params)
        except OrcaError as error:
            if error.code == "project_not_found":
                self.unknown_name = params.get("project", params.get("name"))
            elif error.code == "terminal_not_found" and name == ".":
                message = "`.` names the terminal that a command runs in, and this is none of that daemon's."
                raise OrcaError(error.code, message) from None
            elif error.code == "terminal_not_found":
                self.unknown_name = name
            raise
        if name == ".":
            self.handles["."] = self.handles.get(params["terminal"], params["terminal"])
        return result

    def handle_of(self, name: str) -> str:
        return str(self.call("terminal.show", {"terminal": name})["terminal"]["handle"])

    def _own_terminal(self) -> str | None:
        """Outside a terminal, `.` is a title like any other."""
        if (own := os.environ.get("ORCA_TERMINAL")) and not self.daemon_is_local:
            raise UsageError(
                "`.` is this terminal, but the command is aimed at another host. "
                "Leave out --environment, or unset ORCA_ENVIRONMENT or ORCA_URL."
            )
        return own

    def _follow(self, method: str, params: dict[str, Any]) -> Any:
        steps = lasting.follow(method, params)
        try:
            step = next(steps)
            while True:
                try:
                    outcome = self._perform(step)
                except OrcaError as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(outcome)
        except StopIteration as end:
            return end.value

    def _perform(self, step: lasting.Step) -> Any:
        if isinstance(step, lasting.Call):
            result = self._call_once(step.method, step.params)
            if step.method == "terminal.show":
                self.handles[step.params["terminal"]] = result["terminal"]["handle"]
            return result
        if isinstance(step, lasting.Pause):
            time.sleep(step.seconds)
        elif not self.named_target:
            from orca_daemon.calling.autostart import revive_daemon

            revive_daemon(self.home)
        return None

    def _call_once(self, method: str, params: dict[str, Any]) -> Any:
        body = encode_request(method, params, 1)
        if gate := Gate.of(method, params):
            with gate:
                gate.check(self.call("status.get", {}))
        timeout = _STATUS_SECONDS if method == "status.get" else one_shot.ANSWER_SECONDS
        if method in lasting.METHODS:
            timeout += min(max(params.get("timeoutMs", lasting.DEFAULT_TIMEOUT_MS), 0), 2**31) / 1000
        may_start, self._may_start = self._may_start and not self.named_target, False
        try:
            return self._post(body, timeout)
        except OrcaError as error:
            # This code means that the request was not sent, so sending it again cannot repeat its effect.
            if error.code != "runtime_unavailable" or not may_start:
                raise
        from orca_daemon.calling.autostart import ensure_daemon

        ensure_daemon(self.home)
        return self._post(body, timeout)

    def _post(self, body: bytes, timeout: float) -> Any:
        return one_shot.call(self.named_target or local_target(self.home), body, timeout)

    def show(self, result: dict[str, Any], lines: Callable[[], Iterable[str]] = list) -> None:
        """Print the result as JSON, or else `lines()` and its warnings."""
        if self.as_json:
            output.print_json({"ok": True, "result": result})
            return
        output.print_lines(lines())
        for warning in result.get("warnings", ()):
            output.note(f"warning: {warning}")

    def note(self, message: str) -> None:
        """Print a remark on standard error. With --json the result says the same, so print nothing."""
        if not self.as_json:
            output.note(message)
