"""One tool call's connection to the daemon.

The protocol cannot cancel a call, but the daemon ends those of a connection that closes. So each tool call
has its own: a cancelled wait stops holding back a flood, and a cancelled prompt is not typed later.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import msgspec

from orca_client import OrcaError

if TYPE_CHECKING:
    from orca_client import AsyncClient

_ABSENCE_SECONDS = 5.0  # for a daemon to come back from a restart
_RETRY_SECONDS = 0.2


class Link:
    def __init__(self, client: "AsyncClient") -> None:
        self._client = client

    async def ask(self, method: str, /, **keywords: Any) -> dict[str, Any]:
        """Call a method of the client that may safely be repeated, and return its result as on the wire."""
        return await self._call(method, keywords, ("runtime_unavailable", "outcome_unknown"))

    async def ask_once(self, method: str, /, **keywords: Any) -> dict[str, Any]:
        """The same for a method that must not be repeated once the request has left."""
        return await self._call(method, keywords, ("runtime_unavailable",))

    async def follow(self, method: str, /, **keywords: Any) -> dict[str, Any]:
        """The same for a wait, run or prompt, which the client itself carries across a restart."""
        return await self._call(method, keywords, ())

    async def _call(self, method: str, keywords: dict[str, Any], retried: tuple[str, ...]) -> dict[str, Any]:
        call: Callable[..., Awaitable[object]] = getattr(self._client, method)
        give_up_at, gravest = None, None
        while True:
            try:
                result: dict[str, Any] = msgspec.to_builtins(await call(**keywords))
                return result
            except OrcaError as error:
                if error.code not in retried or "reason" in error.data:  # such as a changed certificate
                    raise
                # If any attempt may have taken effect, the caller must not hear that nothing was sent.
                gravest = gravest if gravest and gravest.code == "outcome_unknown" else error
                give_up_at = give_up_at or time.monotonic() + _ABSENCE_SECONDS
                if time.monotonic() > give_up_at:
                    raise gravest from None
            await asyncio.sleep(_RETRY_SECONDS)
