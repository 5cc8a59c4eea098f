"""Which changes of a terminal are worth a notification, and what it says. No I/O."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from orca_daemon.protocol.terminals import Terminal

_STATES = {"blocked": "needs you", "done": "is done", "error": "has an error"}
_MAX_TITLE = 120


class News(Struct):
    """What `notify.command` reads. `title` and `body` are for people, and are a program's text."""

    kind: str  # `blocked`, `done`, `error`, `notification`, `failed` or `test`
    title: str
    body: str
    terminal: Terminal | None


class Calls(NamedTuple):
    """The ways in which a terminal calls for someone. Each differs from the last when it calls anew."""

    state: tuple[str, datetime] | None = None
    notification: str | None = None
    failed: bool = False

    @classmethod
    def of(cls, terminal: Terminal) -> "Calls":
        program = terminal.program
        state = (program.state, program.since) if program and program.state in _STATES else None
        return cls(state, terminal.notification, terminal.failed)

    def still_include(self, kind: str) -> bool:
        if kind in _STATES:
            return self.state is not None and self.state[0] == kind
        return self.failed if kind == "failed" else self.notification is not None


def news_of(terminal: Terminal, before: Calls, *, is_agent: bool) -> News | None:
    """At most one piece of news for one change, the most urgent."""
    now, program = Calls.of(terminal), terminal.program
    name = terminal.title or (program.name if program else terminal.shell)
    name = " ".join(name.split())[:_MAX_TITLE]
    if program and now.state and now.state != before.state:
        return News(program.state, f"{name} {_STATES[program.state]}", program.message or "", terminal)
    if now.failed and not before.failed:
        return News("failed", f"{name} failed", _failure(terminal), terminal)
    # Agents follow a dialog or the end of a turn with a notification of their own, which says the same.
    if now.notification and now.notification != before.notification and not (is_agent and now.state):
        return News("notification", name, now.notification, terminal)
    return None


def _failure(terminal: Terminal) -> str:
    if terminal.signal:
        return f"Ended by {terminal.signal}"
    if terminal.status == "running" and (command := terminal.last_command):
        return ": ".join(filter(None, (f"Exit status {command.exit_code}", command.command)))
    return f"Exit status {terminal.exit_code}"
