"""Carrying on when a process has as many open files as it may."""

import contextlib
import errno
import os
from collections.abc import Iterator

from orca_daemon.protocol.errors import OrcaError


def is_exhaustion(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)


def exhaustion_error() -> OrcaError:
    return OrcaError(
        "limit_exceeded",
        "The daemon has too many open files. Close some terminals or connections, or start it with a "
        "higher `ulimit -n`.",
    )


class Reserve:
    """Descriptors that are held only so that they can be freed for work that must not fail."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._held: list[int] = []
        self._borrowers = 0
        self.refill()

    def __len__(self) -> int:
        return len(self._held)

    def refill(self) -> None:
        """Take back as many as can be had now."""
        with contextlib.suppress(OSError):
            while len(self._held) < self._size:
                self._held.append(os.open(os.devnull, os.O_RDONLY))

    def free_one(self) -> None:
        if self._held:
            os.close(self._held.pop())

    def close(self) -> None:
        while self._held:
            self.free_one()

    @contextlib.contextmanager
    def lent(self) -> Iterator[None]:
        """Free them all until the last of the blocks that overlap has ended."""
        self._borrowers += 1
        self.close()
        try:
            yield
        finally:
            self._borrowers -= 1
            if not self._borrowers:
                self.refill()
