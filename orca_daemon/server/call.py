"""What a method's handler is given."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from orca_daemon.terminals.session import Session

if TYPE_CHECKING:
    from orca_daemon.server.runtime import Runtime


@dataclass(slots=True)
class Call:
    runtime: "Runtime"
    credential_id: str  # `owner`, or a device's id
    scope: str
    session: Session | None  # None over HTTP
    after_reply: list[Callable[[], None]]  # run once the reply (a batch's whole reply) is written

    def replied(self) -> None:
        for action in self.after_reply:
            action()


Handler = Callable[[Call, Any], Awaitable[Any]]
