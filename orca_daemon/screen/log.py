"""A queue that drops its oldest items."""

from collections import deque
from collections.abc import Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item", str, bytes)

# The bound on total size is this much per item allowed, which only output made to be heavy comes near.
MAX_MEAN_SIZE = 4096
MIN_TOTAL_SIZE = 2 << 20


class Log(Generic[Item]):
    """Bounded both in items and in their total length."""

    __slots__ = ("_room", "dropped", "items", "limit")

    def __init__(self, limit: int, items: Iterable[Item] = (), dropped: int = 0) -> None:
        self.items: deque[Item] = deque()
        self.limit = limit
        self.dropped = dropped
        self._room = max(limit * MAX_MEAN_SIZE, MIN_TOTAL_SIZE)
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        items = self.items
        items.append(item)
        room = self._room - len(item)
        while len(items) > self.limit or room < 0:
            room += len(items.popleft())
            self.dropped += 1
        self._room = room

    def pop(self) -> Item:
        self._room += len(self.items[-1])
        return self.items.pop()

    def replace(self, index: int, item: Item) -> None:
        growth = len(item) - len(self.items[index])
        if growth <= self._room:
            self._room -= growth
            self.items[index] = item
