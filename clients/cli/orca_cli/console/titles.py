"""The window's title while a program has it. No I/O.

The window's own title waits on the window's stack of titles. A program's pushes and pops are done here
instead, because we may arrive or leave between a push and its pop, which would unbalance that stack.
"""

SAVE = b"\x1b[22;0t"
# A window with no stack shows its default for an empty title, which is better than a stale one.
_RESTORE = b"\x1b]0;\x1b\\\x1b[23;0t"
_MAX_DEPTH = 10


class Titles:
    def __init__(self) -> None:
        self._title = b""  # the program's
        self._stack: list[bytes] = []
        self._remark = b""  # ours, which stands before it
        self._changed = False  # whether the window shows anything but its own

    def set(self, sequence: bytes, command: int, title: bytes) -> bytes:
        self._changed = True
        if command != 1:
            self._title = title
        return sequence + self._shown() if self._remark or not self._title else sequence

    def push(self) -> None:
        self._stack = [*self._stack, self._title][-_MAX_DEPTH:]

    def pop(self) -> bytes:
        if not self._stack:
            return b""
        self._title = self._stack.pop()
        return self._shown()

    def remark(self, text: bytes) -> bytes:
        if text == self._remark:
            return b""
        self._remark = text
        return self._shown()

    def forget_program(self) -> bytes:
        self._title, self._stack = b"", []
        return self._own() + self._shown()

    def around_reset(self, reset: bytes) -> bytes:
        """A full reset empties the stack of some windows."""
        return self.leave() + reset + SAVE + self._shown()

    def leave(self) -> bytes:
        changed, self._changed = self._changed, False
        return _RESTORE if changed else b"\x1b[23;0t"

    def _own(self) -> bytes:
        return self.leave() + SAVE if self._changed else b""

    def _shown(self) -> bytes:
        if not (text := b" ".join(filter(None, [self._remark, self._title]))):
            return self._own()
        self._changed = True
        return b"\x1b]0;%s\x1b\\" % text
