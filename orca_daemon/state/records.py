"""A stored table, such as the projects: read once, and changed only by writing it whole."""

import asyncio
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgspec

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import DamagedFileError, read_versioned, write_private

T = TypeVar("T")
R = TypeVar("R")

_VERSION = 1


class _File(msgspec.Struct, Generic[T]):
    version: int
    records: dict[str, T]


class Records(Generic[T]):
    def __init__(self, path: str, kind: type[T]) -> None:
        self.warnings: list[str] = []
        self.on_change: Callable[[], None] = lambda: None
        self._path = path
        self._records: dict[str, T] = {}
        self._refusal: OrcaError | None = None
        self._lock = asyncio.Lock()
        self._tasks = Tasks()
        file_type: Any = _File
        try:
            if stored := read_versioned(path, file_type[kind], _VERSION):
                self._records = stored.records
        except OrcaError as error:
            self.warnings.append(error.message)
            # A newer or unreadable file must not be overwritten, but it need not keep terminals from working.
            if not isinstance(error, DamagedFileError):
                self._refusal = error

    @property
    def current(self) -> dict[str, T]:
        if self._refusal:
            raise OrcaError(self._refusal.code, self._refusal.message)
        return self._records

    async def change(self, edit: Callable[[dict[str, T]], R]) -> R:
        """Let `edit` change a copy, which takes effect once it is stored, even if the caller has left."""

        async def commit() -> R:
            async with self._lock:
                records = dict(self.current)
                result = edit(records)
                await asyncio.to_thread(
                    write_private, self._path, msgspec.json.encode(_File(_VERSION, records))
                )
                self._records = records
                self.on_change()
                return result

        return await self._tasks.complete(commit())

    async def close(self) -> None:
        """Wait for the changes that are under way."""
        await self._tasks.join()
