"""What a verb works with: its flags, one-shot calls to its host, and the two forms of output."""

from __future__ import annotations

from functools import cached_property

from orca_cli import output
from orca_cli.flags import UsageError
from orca_client import _http
from orca_client._rpc import encode_request, http_error
from orca_client._target import Target, is_local, local_target, named_target
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_STATUS_SECONDS = 15.0
_SLOW_METHODS = ("terminal.wait", "terminal.run")
_DEFAULT_TIMEOUT_MS = 300_000  # the protocol's, whose module is too slow to import


class Context:
    def __init__(self, params: dict[str, Any], as_json: bool, environment: str | None) -> None:
        self.params = params
        self.as_json = as_json
        self.environment = environment
        self.home = Home()
        self._may_start = True

    @cached_property
    def named_host(self) -> Target | None:
        return named_target(self.home, self.environment)

    @property
    def host_is_local(self) -> bool:
        return is_local(self.home, self.named_host)

    def insist_on_this_machine(self) -> None:
        if self.environment:
            raise UsageError("This verb acts on this machine only, so it cannot take --environment.")
        self.named_host = None

    def never_start(self) -> None:
        self._may_start = False

    def call(self, method: str, params: dict[str, Any] | None = None) -> Any:
        """Make one call, by default with the verb's flags as its parameters."""
        params = self.params if params is None else params
        body = encode_request(method, params, 1)
        timeout = _STATUS_SECONDS if method == "status.get" else _http.ANSWER_SECONDS
        if method in _SLOW_METHODS:
            timeout += min(max(params.get("timeoutMs", _DEFAULT_TIMEOUT_MS), 0), 2**31) / 1000
        may_start, self._may_start = self._may_start and not self.named_host, False
        try:
            return self._post(body, timeout)
        except OrcaError as error:
            # This code means that the request was not sent, so what follows is no retry.
            if error.code != "runtime_unavailable" or not may_start:
                raise
        from orca_client._autostart import ensure_daemon

        ensure_daemon(self.home)
        return self._post(body, timeout)

    def _post(self, body: bytes, timeout: float) -> Any:
        target = self.named_host or local_target(self.home)
        reply = _http.post(target, "/rpc", body, timeout)
        if "result" not in reply:
            raise http_error(target.url, 200)
        return reply["result"]

    def show(self, result: dict[str, Any], lines: Callable[[], Iterable[str]] = list) -> None:
        """Print the result as JSON, or else `lines()` and its warnings."""
        if self.as_json:
            output.print_json({"ok": True, "result": result})
            return
        output.print_lines(lines())
        for warning in result.get("warnings", ()):
            output.note(f"warning: {warning}")

    def note(self, message: str) -> None:
        """Tell a person what a program reads in the JSON."""
        if not self.as_json:
            output.note(message)
