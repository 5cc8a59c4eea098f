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

    __slots__ = ("dropped", "items", "limit", "room")

    def __init__(self, limit: int, items: Iterable[Item] = (), dropped: int = 0) -> None:
        self.items: deque[Item] = deque()
        self.limit = limit
        self.dropped = dropped
        self.room = _total_size(limit)  # how much longer the items may get
        for item in items:
            self.append(item)

    def copy(self) -> "Log[Item]":
        twin = copy.copy(self)
        twin.items = self.items.copy()
        return twin

    def set_limit(self, limit: int) -> None:
        """Nothing is dropped until the next `append`."""
        self.room += _total_size(limit) - _total_size(self.limit)
        self.limit = limit

    def append(self, item: Item) -> None:
        items = self.items
        items.append(item)
        room = self.room - len(item)
        while len(items) > self.limit or room < 0:
            room += len(items.popleft())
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
