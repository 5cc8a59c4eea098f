"""What a method's handler is given."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from orca_daemon.concurrency import Share
from orca_daemon.protocol.terminals import Caller
from orca_daemon.server.runtime import Runtime
from orca_daemon.server.streams.session import Session


@dataclass(slots=True)
class Call:
    runtime: Runtime
    credential_id: str  # `owner`, or a device's id
    scope: str
    share: Share  # costly work goes through it, so that it takes turns with other callers' work
    session: Session | None  # None over HTTP
    after_reply: list[Callable[[], None]]  # run once the reply (a batch's whole reply) is written

    @property
    def desktop(self) -> Caller | None:
        """The login that stands in for this caller's, if it is a browser that `orca ui` has signed in."""
        return self.runtime.desktop if self.scope == "owner" and self.credential_id != "owner" else None

    def replied(self) -> None:
        for action in self.after_reply:
            action()


Handler = Callable[[Call, Any], Awaitable[Any]]
