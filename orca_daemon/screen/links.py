"""The targets of OSC 8 hyperlinks."""

import hashlib

MAX_LINK_LENGTH = 4096
MAX_TOTAL_SIZE = 2 << 20
_OVERHEAD = 128


class Links:
    """Cells hold a key. Past the bound the oldest targets are forgotten, and their text is plain text."""

    def __init__(self) -> None:
        self.targets: dict[int, str] = {}
        self._size = 0

    def add(self, target: str) -> int:
        """Return the 64-bit key of "parameters;URI", or 0 if it is too long."""
        if len(target) > MAX_LINK_LENGTH:
            return 0
        key = int.from_bytes(hashlib.blake2b(target.encode(), digest_size=8).digest())
        if self.targets.pop(key, None) is None:
            self._size += len(target) + _OVERHEAD
        self.targets[key] = target
        while self._size > MAX_TOTAL_SIZE:
            self._size -= len(self.targets.pop(next(iter(self.targets)))) + _OVERHEAD
        return key
