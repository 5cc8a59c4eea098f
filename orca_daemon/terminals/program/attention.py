"""Calls for attention: the bell, a notification and a failure. They last until input, or `terminal.seen`."""

import time
from collections.abc import Callable

from orca_daemon.protocol.commands import Command
from orca_daemon.screen import Notice
from orca_daemon.terminals.storage.memory import Memory, Slot
from orca_daemon.terminals.storage.record import Record
from orca_daemon.terminals.untrusted import one_line

_KEY_SECONDS = 2.0  # a line editor rings within this time of the key that it could not use
UNWATCHED_SECONDS = 10.0  # whoever typed a command may have turned away after this long
_INTERRUPTED = 130


class Attention:
    def __init__(
        self,
        record: Record,
        memory: Memory,
        last_command: Command | None,
        on_change: Callable[[], None],
        on_record_change: Callable[[], None],
    ) -> None:
        self.notification = memory.load(Slot.NOTIFICATION).decode() or None
        self.typed_at = 0.0
        self._record = record
        self._memory = memory
        self._on_change = on_change
        self._on_record_change = on_record_change
        self._key_at = -_KEY_SECONDS
        self._tab = False  # the latest key
        self._judged = last_command.id if last_command and not last_command.running else 0

    def on_bell(self, *, at_prompt: bool) -> None:
        """A shell behind `ssh` gives no sign of its prompt, so there only a bell after Tab is its own."""
        if not ((at_prompt or self._tab) and time.monotonic() - self._key_at < _KEY_SECONDS):
            self._set(True, self.notification)

    def on_notices(self, notices: list[Notice]) -> None:
        if texts := [text for kind, text in notices if kind == "notification"]:
            self._set(True, one_line(texts[-1]) or self.notification)

    def on_input(self, data: bytes) -> None:
        self.typed_at = time.monotonic()
        # A bell that follows Enter is a command's.
        self._key_at = -_KEY_SECONDS if data.endswith((b"\r", b"\n")) else self.typed_at
        self._tab = data.endswith(b"\t")
        if self._record.attention or self._record.failed:
            self.clear()

    def on_command(self, command: Command | None) -> None:
        """A failure is news unless someone was there for it, as the caller of a `run` always is."""
        if command is None or command.running or command.id <= self._judged:
            return
        self._judged = command.id
        unwatched = time.monotonic() - self.typed_at >= UNWATCHED_SECONDS
        news = command.source == "launch" or (command.source == "typed" and unwatched)
        if news and command.exit_code not in (0, None, _INTERRUPTED):
            self._set_failed(True)

    def clear(self) -> None:
        self._set(False, None)
        self._set_failed(False)

    def _set_failed(self, failed: bool) -> None:
        if failed != self._record.failed:
            self._record.failed = failed
            self._on_record_change()
            self._on_change()

    def _set(self, wanted: bool, notification: str | None) -> None:
        if (wanted, notification) != (self._record.attention, self.notification):
            if notification != self.notification:
                self._memory.store(Slot.NOTIFICATION, (notification or "").encode())
            self._record.attention, self.notification = wanted, notification
            self._on_record_change()
            self._on_change()
