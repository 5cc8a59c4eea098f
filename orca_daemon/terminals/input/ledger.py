"""The calls with a `clientMutationId` that a terminal has taken, so that a repeat types nothing again."""

import hashlib
from collections import Counter
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import Mutation

T = TypeVar("T")

KEPT = 256


def mutation_of(credential: str, mutation_id: str | None, *content: object) -> Mutation | None:
    """`content` is what a repeat must not change."""
    if mutation_id is None:
        return None
    return Mutation(credential, mutation_id, hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:16])


class Ledger(Generic[T]):
    """It is kept in the shared memory, so it outlasts a restart of the daemon."""

    def __init__(self, memory: Memory, slot: Slot, kind: type[T]) -> None:
        self._memory, self._slot, self._kind = memory, slot, kind

    @cached_property
    def entries(self) -> list[tuple[Mutation, T]]:
        """The oldest first."""
        stored = msgspec.json.decode(self._memory.load(self._slot) or b"[]", type=list[tuple[Mutation, Any]])
        return [(mutation, msgspec.convert(value, self._kind)) for mutation, value in stored]

    def find(self, mutation: Mutation | None) -> T | None:
        if mutation is None:
            return None
        for earlier, value in self.entries:
            if (earlier.credential, earlier.id) == (mutation.credential, mutation.id):
                if earlier != mutation:
                    raise OrcaError(
                        "invalid_argument",
                        f"clientMutationId {mutation.id!r} was used with other input. Use a new id.",
                    )
                return value
        return None

    def add(self, mutation: Mutation | None, value: T) -> None:
        """Call this before the input is queued: after a crash, it is better lost than typed twice."""
        if mutation:
            if len(self.entries) >= KEPT:  # a browser's keystrokes must not push out a script's ids
                [(busiest, _)] = Counter(each.credential for each, _ in self.entries).most_common(1)
                del self.entries[[each.credential for each, _ in self.entries].index(busiest)]
            self.entries = [*self.entries, (mutation, value)]
            self.store()

    def carry_on(self, entries: list[tuple[Mutation, T]]) -> None:
        """Take over from the program that ran before a `terminal.restart`."""
        if entries:
            self.entries = entries
            self.store()

    def remove(self, mutation: Mutation | None) -> None:
        if mutation:
            self.entries = [entry for entry in self.entries if entry[0] != mutation]
            self.store()

    def store(self) -> None:
        self._memory.store(self._slot, msgspec.json.encode(self.entries))
