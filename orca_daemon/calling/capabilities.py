"""Asking a daemon whether it has a feature, before a call relies on it.

if gate := Gate.of(method, params):
    with gate:
        gate.check(call("status.get"))
"""

from __future__ import annotations

from orca_daemon.protocol import versions
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.shells import selected_shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A method, or one of its parameters -> the capability, and what it lets a host do
_NEEDS = {
    "terminal.create shell": (versions.SHELL_SELECTION, "choose a shell"),
    "terminal.create hooks": (versions.HOOKS, "add an agent's hooks"),
    **dict.fromkeys(
        ("terminal.create caller", "ui.link caller", "terminal.create inheritEnv"),
        (versions.CALLER, "take a caller's environment"),
    ),
    "terminal.create log": (versions.LOG, "keep a log"),
    "terminal.search": (versions.SEARCH, "search terminals"),
    **dict.fromkeys(("terminal.dialog", "terminal.send ifDialog"), (versions.DIALOG, "guard an answer")),
    **dict.fromkeys(
        ("terminal.look", "push.show", "push.subscribe", "push.unsubscribe", "notify.test"),
        (versions.NOTIFY, "notify"),
    ),
    **dict.fromkeys(
        (
            "host.subscribe",
            "agent.list",
            "pairing.create name",
            "pairing.withdraw",
            "device.rename",
            "environment.add",
            "environment.remove",
        ),
        (versions.MANAGE_HOST, "be managed this way"),
    ),
    "certificate.renew": (versions.CERTIFICATE, "renew its certificate"),
    "terminal.restart": (versions.RESTART, "restart a terminal"),
    **dict.fromkeys(("terminal.commands", "terminal.read command"), (versions.COMMANDS, "keep commands")),
    "terminal.prompt": (versions.PROMPT, "prompt an agent"),
    "terminal.wait alsoSince": (versions.WAIT_ALSO_SINCE, "search both the screen and earlier output"),
    "terminal.run clientMutationId": (versions.RUN_ONCE, "know a repeated run"),
    "terminal.wait for=launched": (versions.STARTUP, "wait for a launch"),
    "terminal.wait whileRunning": (versions.WAIT_WHILE_RUNNING, "end a wait with the program"),
    **dict.fromkeys(
        ("terminal.send clientMutationId", "terminal.send force"), (versions.SEND_ONCE, "guard a send")
    ),
    **dict.fromkeys(
        (
            "terminal.report",
            "terminal.seen",
            "terminal.explain",
            "terminal.wait for=blocked",
            "terminal.wait for=settled",
        ),
        (versions.PROGRAM_STATE, "know a program's state"),
    ),
}


class Gate:
    def __init__(self, method: str, needs: dict[str, str]) -> None:
        self._needs = needs
        self._outcome = "no terminal was created" if method == "terminal.create" else "the call was not sent"

    @classmethod
    def of(cls, method: str, params: dict[str, Any]) -> Gate | None:
        """None if every daemon understands this call."""
        if method == "terminal.create" and params.get("shell") is not None:
            selected_shell(str(params["shell"]))
        given = [name for name, value in params.items() if value is not None and value is not False]
        used = [method, *(f"{method} {name}" for name in given), f"{method} for={params.get('for')}"]
        needs = dict(_NEEDS[feature] for feature in used if feature in _NEEDS)
        return cls(method, needs) if needs else None

    def __enter__(self) -> None:
        pass

    def check(self, status: Any) -> None:
        capabilities = status.get("capabilities") if isinstance(status, dict) else None
        for capability, ability in self._needs.items():
            if not isinstance(capabilities, list) or capability not in capabilities:
                raise OrcaError(
                    "incompatible_runtime",
                    f"The host is too old to {ability} (it lacks {capability}), so {self._outcome}. "
                    "Upgrade it. If it has been upgraded, `orca stop` there lets the new version start.",
                )

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OrcaError) and error.code == "outcome_unknown":
            raise OrcaError(
                "runtime_unavailable",
                f"The host did not say whether it can {' and '.join(self._needs.values())}, so "
                f"{self._outcome}. Check that it is running and reachable.",
            ) from error
