"""Who is looking at which terminal.

A look lapses unless it is renewed, because a window keeps its focus after its user has walked away.
"""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

LOOK_SECONDS = 60.0


class _Look(NamedTuple):
    handle: str
    device: str
    speaks_for_all: bool
    lapse: asyncio.TimerHandle


class Audience:
    def __init__(self, on_gone: Callable[[str, bool], None]) -> None:
        """`on_gone(handle, lapsed)` hears that nobody is looking at a terminal any more."""
        self._on_gone = on_gone
        self._looks: dict[int, _Look] = {}  # by subscription

    def look(self, subscription: int, handle: str, device: str, *, speaks_for_all: bool) -> None:
        """A device that may only watch must not be able to silence the others' notifications."""
        if earlier := self._looks.get(subscription):
            earlier.lapse.cancel()
        lapse = asyncio.get_running_loop().call_later(LOOK_SECONDS, self.leave, subscription, True)
        self._looks[subscription] = _Look(handle, device, speaks_for_all, lapse)

    def leave(self, subscription: int, lapsed: bool = False) -> None:
        if look := self._looks.pop(subscription, None):
            look.lapse.cancel()
            if not self.attends(look.handle):
                self._on_gone(look.handle, lapsed)

    def attends(self, handle: str) -> bool:
        return any(look.handle == handle and look.speaks_for_all for look in self._looks.values())

    def devices_at(self, handle: str) -> set[str]:
        return {look.device for look in self._looks.values() if look.handle == handle}
