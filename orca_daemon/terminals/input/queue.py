"""Input on its way to a program, in the order sent.

The queue writes as much as the PTY takes, and keeps the rest. Two things go ahead of what is queued: answers
to the program's queries, and an interrupt.
"""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Pty

# Agent TUIs take an Enter that closely follows other input for part of a paste. The gap is counted from
# when the program has read that input.
SUBMIT_GAP_SECONDS = 0.25
ESCAPE_GAP_SECONDS = 0.05  # likewise, they take Escape and the next key for that key with Alt
_READ_CHECK_SECONDS = 0.02
_READ_PATIENCE_SECONDS = 30.0

_INTERRUPT_GAP_SECONDS = 0.05  # a line editor discards what it reads while it handles the signal
_HOLDS_CTRL_C_SECONDS = 5.0  # after that, a person can break out of a start-up file that hangs

_MAX_ITEMS = 65_536
_MAX_REPLY_BYTES = 64 * 1024  # unread answers to queries; a program that reads none loses the later ones
_WRITE_BYTES = 16 * 1024


@dataclass(slots=True, eq=False)
class Item:
    data: bytes | Callable[[], bytes]  # a callable encodes keys, once the program's modes are known
    size: int  # what it counts for against the limit
    guard: int | None = None  # it is dropped once this process has left the foreground
    allowed: Callable[[], bool] | None = None  # asked just before its first byte goes. If not, it is dropped
    gap: float = 0.0  # a pause before it, so that the program does not take it for part of earlier input
    caught_up: Callable[[], bool] | None = None  # the gap starts, and ends, only once this holds
    closer: bytes = b""  # what to write if it is cut short, such as the end of a paste
    written: int = 0
    sent_at: float = 0.0  # if it came while input was held

    def resolve(self) -> bytes:
        if callable(self.data):
            self.data = self.data()
        return self.data


class Watcher(Protocol):
    def at_prompt(self) -> bool:
        """Whether a shell's line editor reads the input. That needs no gaps."""

    def on_input(self, data: bytes) -> None:
        """An item has begun to reach the program."""


class InputQueue:
    def __init__(self, pty: Pty, limit: int, watcher: Watcher, on_drained: Callable[[], None]) -> None:
        self.held = False  # only urgent input is written
        self._reserved = False  # the same, while a `run` talks to the shell's hook
        self.last_write = self._held_since = 0.0
        self._pty = pty
        self._limit = limit
        self._watcher = watcher
        self._on_drained = on_drained
        self._items: deque[Item] = deque()
        self._aside: list[Item] = []  # later input passes these, until they are restored
        self._size = 0
        self._urgent = bytearray()  # goes ahead of any item that is not partly written
        self._timer: asyncio.Handle | None = None  # while it is set, no item is written

    def __bool__(self) -> bool:
        return bool(self._items or self._urgent)

    def follows_closely(self) -> bool:
        """Whether input added now would come hard on the heels of other input."""
        return bool(self._items) or time.monotonic() - self.last_write < SUBMIT_GAP_SECONDS

    def add(self, *items: Item) -> None:
        size = sum(item.size for item in items)
        if self._size + size > self._limit or len(self._items) + len(self._aside) >= _MAX_ITEMS:
            raise OrcaError(
                "limit_exceeded",
                f"The program has not read {self._size:,} bytes in {len(self._items):,} sends; the limits "
                f"are {self._limit:,} bytes (limits.inputBytes) and {_MAX_ITEMS:,} sends. Nothing of this "
                "one was queued. Wait for the program, or interrupt it.",
            )
        waited = bool(self)
        self._items += items
        self._size += size
        # Input that goes straight through was never seen waiting, so nobody needs waking.
        if self._flush() and waited:
            self._on_drained()

    def add_keys(self, data: bytes) -> None:
        """Like `add`, but quicker for a few bytes with nothing ahead of them: someone awaits their echo."""
        waits = self._items or self._urgent or self.held or self._reserved or self._timer
        written = 0 if waits or len(data) > _WRITE_BYTES or len(data) > self._limit else self._pty.write(data)
        if written:
            self.last_write = time.monotonic()
            self._watcher.on_input(data)
        if written < len(data):
            if self.held and data == b"\x03" and time.monotonic() > self._held_since + _HOLDS_CTRL_C_SECONDS:
                self.interrupt()
            else:
                self.add(Item(data, len(data) - written, written=written, sent_at=time.monotonic()))

    def add_urgent(self, data: bytes) -> None:
        """Queue an answer to a query, or the launch: neither waits for held input."""
        if len(self._urgent) < _MAX_REPLY_BYTES:
            self._urgent += data
            self.pump()

    def set_held(self, held: bool) -> None:
        if held and not self.held:
            self._held_since = time.monotonic()
        released, self.held = self.held and not held, held
        if released and not self._timer:
            # Not at once: the read that held the shell's prompt may go on to set the modes for our keys.
            self._timer = asyncio.get_running_loop().call_soon(self._resume)

    @contextlib.contextmanager
    def reserved(self) -> Iterator[None]:
        """Keep others' input out of an exchange of urgent input."""
        self._reserved = True
        try:
            yield
        finally:
            self._reserved = False
            if self._items:
                self.pump()

    def set_aside(self, *, before: float) -> None:
        """Keep what was sent before that moment for the shell, while somebody else has the terminal."""
        while self._items and self._items[0].sent_at <= before and not self._items[0].written:
            self._aside.append(self._items.popleft())

    def is_set_aside(self, item: Item) -> bool:
        return item in self._aside

    def restore_set_aside(self) -> None:
        self._items.extendleft(reversed(self._aside))
        self._aside.clear()

    def drop_set_aside(self) -> None:
        self._size -= sum(item.size for item in self._aside)
        self._aside.clear()

    def drop_queued(self) -> None:
        while self._items:
            self._drop_first()

    def interrupt(self, key: bytes = b"\x03") -> int:
        """Press Ctrl-C, encoded as `key`, now. Return how many queued bytes that dropped."""
        head = self._items[0] if self._items else None
        closer = head.closer if head and head.written else b""
        dropped = len(self.take_all())
        closed = not closer or self._pty.write(closer) == len(closer)
        self._watcher.on_input(b"\x03")
        if not self._pty.interrupt(key) or not closed:
            self.add_urgent(key if closed else closer + key)
        self._timer = asyncio.get_running_loop().call_later(_INTERRUPT_GAP_SECONDS, self._resume)
        self._on_drained()
        return dropped

    def take_all(self, *, guarded: bool = True) -> bytes:
        """Empty the queue, and return what was still to be written."""
        self.restore_set_aside()
        rest = b"".join(i.resolve()[i.written :] for i in self._items if guarded or i.guard is None)
        self._items.clear()
        self._urgent.clear()
        self._size = 0
        if self._timer:
            self._timer.cancel()
            self._timer = None
        return rest

    def pump(self) -> None:
        if self._flush():
            self._on_drained()

    def _flush(self) -> bool:
        """Write what can go now, and say whether that was all."""
        while self._items or self._urgent:
            head = self._items[0] if self._items else None
            if self._urgent and not (head and head.written):
                del self._urgent[: self._pty.write(bytes(self._urgent[:_WRITE_BYTES]))]
                if self._urgent:
                    self._pty.when_writable(self.pump)
                    return False
            elif head is None or self.held or self._reserved or self._timer or not self._write(head):
                return False
        return True

    def _write(self, item: Item) -> bool:
        """Write some of the first item, and say whether to go on."""
        left = item.guard is not None and not self._pty.in_foreground(item.guard)
        if left or (item.allowed and not item.written and not item.allowed()):
            self._drop_first()
            return True
        if item.gap and self._needs_gap():
            self._await_read(item, _READ_PATIENCE_SECONDS)
            return False
        data = item.resolve()
        piece = data[item.written : item.written + _WRITE_BYTES]
        count = self._pty.write(piece) if piece else 0
        if count and not item.written:
            self._watcher.on_input(data)
        self.last_write = time.monotonic()
        item.written += count
        self._size -= min(count, item.size)
        item.size -= min(count, item.size)
        if item.written == len(data):
            self._drop_first()
            return True
        # Even if the PTY has room for more, the rest waits, so that other terminals get their turn.
        self._pty.when_writable(self.pump)
        return False

    def _drop_first(self) -> None:
        self._size -= self._items.popleft().size

    def _needs_gap(self) -> bool:
        discipline = self._pty.line_discipline()
        return not (self._watcher.at_prompt() or (discipline and discipline.canonical))

    def _await_read(self, item: Item, patience: float, *, checked: bool = False) -> None:
        """Start the item's gap once the program has read all earlier input. No event tells us that."""
        later = asyncio.get_running_loop().call_later
        # The first look is put off, because the kernel takes a moment to pass on what was just written.
        behind = checked and (self._pty.unread_input() or (item.caught_up and not item.caught_up()))
        if not checked or (patience > 0 and behind):
            patience -= _READ_CHECK_SECONDS
            self._timer = later(_READ_CHECK_SECONDS, lambda: self._await_read(item, patience, checked=True))
        else:
            self._timer = later(item.gap, self._end_gap, item)

    def _end_gap(self, item: Item) -> None:
        if item.caught_up and not item.caught_up():
            self._timer = asyncio.get_running_loop().call_later(_READ_CHECK_SECONDS, self._end_gap, item)
            return
        item.gap = 0.0
        self._resume()

    def _resume(self) -> None:
        self._timer = None
        self.pump()
