"""A queue that drops its oldest items."""

import copy
from collections import deque
from collections.abc import Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item", str, bytes)

# The bound on total size is this much per item allowed, which only output made to be heavy comes near.
MAX_MEAN_SIZE = 4096
MIN_TOTAL_SIZE = 2 << 20


def _total_size(limit: int) -> int:
    return max(limit * MAX_MEAN_SIZE, MIN_TOTAL_SIZE)


class Log(Generic[Item]):
    """Bounded both in items and in their total length."""

    __slots__ = ("dropped", "items", "limit", "room", "spill")

    def __init__(self, limit: int, items: Iterable[Item] = (), dropped: int = 0) -> None:
        self.items: deque[Item] = deque(items)
        self.limit = limit
        self.dropped = dropped
        self.room = _total_size(limit) - sum(map(len, self.items))  # how much longer the items may get
        self.spill: list[Item] | None = None  # if it is a list, dropped items go there until it is emptied
        if self.items:
            self.append(self.pop())  # which drops all that is past the bounds

    def copy(self) -> "Log[Item]":
        twin = copy.copy(self)
        twin.items, twin.spill = self.items.copy(), None
        return twin

    @property
    def oldest(self) -> int:
        """How many items came before the first that is at hand, spilled or not."""
        return self.dropped - len(self.spill or ())

    def set_limit(self, limit: int) -> None:
        """Nothing is dropped until the next `append`."""
        self.room += _total_size(limit) - _total_size(self.limit)
        self.limit = limit

    def append(self, item: Item) -> None:
        items = self.items
        items.append(item)
        room = self.room - len(item)
        while len(items) > self.limit or room < 0:
            room += len(leaving := items.popleft())
            if self.spill is not None:
                self.spill.append(leaving)
            self.dropped += 1
        self.room = room

    def pop(self) -> Item:
        self.room += len(self.items[-1])
        return self.items.pop()

    def replace(self, index: int, item: Item) -> None:
        growth = len(item) - len(self.items[index])
        if growth <= self.room:
            self.room -= growth
            self.items[index] = item
