"""The targets of OSC 8 hyperlinks."""

import copy

from orca_daemon.screen.engine.style import LINK, LINK_AT

MAX_LINK_LENGTH = 4096
MAX_TOTAL_SIZE = 2 << 20
MAX_KEY = LINK >> LINK_AT
_OVERHEAD = 256


class Links:
    """Cells hold a key. Past the bound the oldest targets are forgotten, and their text is plain text."""

    def __init__(self, last_key: int = 0) -> None:
        self.targets: dict[int, str] = {}  # the one used last comes last
        self.last_key = last_key
        self._keys: dict[str, int] = {}
        self._size = 0

    def copy(self) -> "Links":
        twin = copy.copy(self)
        twin.targets, twin._keys = self.targets.copy(), self._keys.copy()
        return twin

    def add(self, target: str) -> int:
        """Return the key of "parameters;URI", or 0 if it is too long."""
        if key := self._keys.get(target, 0):
            self.targets[key] = self.targets.pop(key)
        elif len(target) <= MAX_LINK_LENGTH:
            key = self.last_key = self.last_key % MAX_KEY + 1
            self.put(key, target)
        return key

    def put(self, key: int, target: str) -> None:
        if key in self.targets:
            self._forget(key)
        self.targets[key], self._keys[target] = target, key
        self._size += len(target) + _OVERHEAD
        while self._size > MAX_TOTAL_SIZE:
            self._forget(next(iter(self.targets)))

    def _forget(self, key: int) -> None:
        target = self.targets.pop(key)
        self._keys.pop(target, None)
        self._size -= len(target) + _OVERHEAD
