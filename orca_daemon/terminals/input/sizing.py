"""Who decides a terminal's size: the subscriber that typed last, else the last create or resize."""

from collections.abc import Callable, Hashable

Size = tuple[int, int]


class Sizing:
    def __init__(self, base: Size, apply: Callable[[Size], None]) -> None:
        self._base = base  # of the last create or resize
        self._apply = apply
        self._typists: dict[Hashable, Size] = {}  # their viewports, in the order in which they last typed
        self._decider: Hashable = None  # None while the base size applies

    def resize(self, size: Size) -> None:
        self._base, self._decider = size, None
        self._apply(size)

    def typed(self, typist: Hashable, viewport: Size) -> None:
        self._typists.pop(typist, None)
        self._typists[typist] = viewport
        self._decider = typist
        self._apply(viewport)

    def viewport_changed(self, typist: Hashable, viewport: Size) -> None:
        if typist in self._typists:
            self._typists[typist] = viewport
        if typist is self._decider:
            self._apply(viewport)

    def left(self, typist: Hashable) -> None:
        self._typists.pop(typist, None)
        if typist is self._decider:
            self._decider = next(reversed(self._typists), None)
            self._apply(self._typists.get(self._decider, self._base))

    def stop(self) -> None:
        """The program has ended, so the size stays as it is."""
        self._apply = lambda _: None
