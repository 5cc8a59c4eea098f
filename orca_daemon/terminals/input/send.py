"""`terminal.send`: text, a paste, named keys, Enter and Ctrl-C."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import SendParams, SendResult
from orca_daemon.pty.interface import Pty
from orca_daemon.terminals.input import joining
from orca_daemon.terminals.input.keys import (
    ENTER,
    ESCAPE,
    INTERRUPT,
    PASTE_END,
    Key,
    Modes,
    clean_paste,
    encode_for_console,
    encode_key,
    encode_paste,
    is_typing,
    parse_key,
)
from orca_daemon.terminals.input.ledger import Ledger
from orca_daemon.terminals.input.queue import ESCAPE_GAP_SECONDS, SUBMIT_GAP_SECONDS, InputQueue, Item
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.storage.record import Mutation

MAX_KEYS = 4096
_START_PATIENCE_SECONDS = 2.0
_CANONICAL_LINE_BYTES = 4095 if sys.platform == "linux" else 1023
_WITHHELD = "A permission dialog opened meanwhile, so Enter was not pressed. The text may be lost."
_MOVED_ON = "The dialog closed before all of the answer was typed, so the rest was withheld."
_KEPT = "This input has not been typed, and will be only if the shell shows its prompt."
_WENT_THERE = "This input did not go to the shell's prompt."
_HELD = "The shell is still starting, so this input has not been typed yet."
_CUT = (
    "The program reads whole lines (canonical mode), and the kernel cuts a line after "
    f"{_CANONICAL_LINE_BYTES:,} bytes."
)


class Recipient(Protocol):
    """What is known of whoever will read the input."""

    @property
    def draft(self) -> str:
        """What has been typed since the last Enter."""

    @property
    def unsent_line(self) -> str | None:
        """The draft, if the command line holds text that more input would join."""

    def reads_whole_lines(self) -> bool: ...

    def holdup(self, *, of_launch: bool) -> str | None:
        """What keeps the shell from its first prompt. With `of_launch`, only if a launch waits for that."""


class Questions(Protocol):
    def require(self, dialog_id: str, typed: str, *, input_waits: bool) -> Callable[[], bool]:
        """Refuse unless that dialog is open, and return the test of whether it still is."""


@dataclass(slots=True)
class Sender:
    _pty: Pty
    _queue: InputQueue
    _output: Output
    _recipient: Recipient
    _ledger: Ledger[SendResult]
    _refuse_approval: Callable[[], OrcaError | None]  # gives the refusal while a permission dialog is open
    _questions: Questions
    _own_draft: joining.OwnDraft = field(default_factory=joining.OwnDraft)

    async def send(
        self,
        params: SendParams,
        on_typing: Callable[[], None] | None,
        mutation: Mutation | None = None,
        sender: object = None,
    ) -> SendResult:
        """The input takes its place in the queue before this first suspends. `sender` tells callers apart."""
        queue, keys = self._queue, self._check(params)
        text = (params.text or "").encode()
        paste, warnings = _cleaned(params.paste or "")
        may_approve = params.paste is not None and (params.enter or ENTER in keys) and not params.force
        if may_approve and (refusal := self._refuse_approval()):
            raise refusal
        asked = None
        if params.if_dialog:
            asked = self._questions.require(params.if_dialog, text.decode() + paste, input_waits=bool(queue))
        if may_approve and (holdup := self._recipient.holdup(of_launch=True)):
            message = f"Nothing was typed. {holdup} To type there, use text or keys, or pass force."
            raise OrcaError("terminal_busy", message, reason="not_launched")
        was_held = queue.held

        if self._own_draft.joins_another(sender, params, keys, self._recipient.unsent_line):
            warnings.append(joining.WARNING)
        if on_typing and (is_typing(text) or paste or keys or params.enter):
            on_typing()
        result = SendResult(bytes_written=0, offset=self._output.ring.end, warnings=warnings)
        interrupt = self._interrupt_key() if params.interrupt else b""
        if interrupt and (dropped := queue.interrupt(interrupt)):
            warnings.append(f"The interrupt dropped {dropped:,} bytes that were still queued.")
        if self._would_be_cut(text + paste.encode()):
            warnings.append(f"{_CUT} Send shorter lines, or pass the text in a file.")

        def no_dialog() -> bool:
            """One may open while the input waits."""
            if self._refuse_approval() and _WITHHELD not in warnings:
                warnings.append(_WITHHELD)
            return _WITHHELD not in warnings

        def same_dialog() -> bool:
            if asked and _MOVED_ON not in warnings and not asked():
                warnings.append(_MOVED_ON)
            return _MOVED_ON not in warnings

        items = [Item(text, len(text))] if text else []
        if sys.platform == "win32" and b"\n" in text and params.subscription is None:
            items = [Item(lambda: encode_for_console(text, self._modes()), len(text))]
        items += self._encoded_items(paste, keys)
        if params.enter:
            # An Enter that is sent alone needs the gap too, if another send's text has only just gone.
            items.append(self._enter(SUBMIT_GAP_SECONDS if items or queue.follows_closely() else 0.0))
        for item in items:
            item.guard, item.sent_at = params.if_foreground_pid, time.monotonic()
            if may_approve:
                item.allowed = no_dialog
            elif asked and item.gap:
                item.allowed = same_dialog
            if not queue.held:  # otherwise the shell is still starting, and has set no modes yet
                item.resolve()
        result.bytes_written = len(interrupt) + _length(items)
        self._ledger.add(mutation, result)
        try:
            queue.add(*items)
        except OrcaError:
            self._ledger.remove(mutation)
            raise
        # Wait for a new terminal's shell, so that a read that follows this send sees its effect. Wait for a
        # guarded Enter too, so that the caller learns if it was withheld.
        deadline = time.monotonic() + _START_PATIENCE_SECONDS
        guarded = may_approve or asked
        while (queue.held or (guarded and queue)) and await self._output.changes.wait_before(deadline):
            pass
        if items and (holdup := self._recipient.holdup(of_launch=not was_held)):
            warnings.append(f"{_KEPT if queue.is_set_aside(items[0]) else _WENT_THERE} {holdup}")
        elif items and queue.held and not items[0].written and not params.subscription:
            warnings.append(_HELD)
        if not mutation:  # a repeat gets the first count, which the keys' encoding may have changed since
            result.bytes_written = len(interrupt) + _length(items)
        return result

    def press(self, names: Sequence[str]) -> None:
        self._queue.add(*self._encoded_items("", [parse_key(name) for name in names]))

    def whole_submission(self, text: str, pad: Callable[[str], str]) -> tuple[Item, Item, list[str]]:
        """The paste and the Enter that submit `text` once and whole, and warnings. Else a refusal."""
        paste, warnings = _cleaned(text)
        paste = pad(paste)
        if not self._modes().bracketed_paste and ("\n" in paste or "\r" in paste):
            raise OrcaError(
                "unsupported",
                "The program has not turned on bracketed paste, so it would take each line for a prompt. "
                "Nothing was typed. Give it one line.",
            )
        if self._would_be_cut(paste.encode()):
            raise OrcaError("limit_exceeded", f"{_CUT} Nothing was typed.")
        [pasted] = self._encoded_items(paste, [])
        return pasted, self._enter(SUBMIT_GAP_SECONDS), warnings

    def _enter(self, gap: float) -> Item:
        return Item(partial(self._encode_keys, [ENTER]), 1, gap=gap)

    def _check(self, params: SendParams) -> list[Key]:
        if len(params.keys) > MAX_KEYS:
            raise OrcaError(
                "limit_exceeded", f"A send takes at most {MAX_KEYS} keys. Use text, or several sends."
            )
        keys = [parse_key(name) for name in params.keys]
        if params.text is None and params.paste is None and not (keys or params.enter or params.interrupt):
            raise OrcaError(
                "invalid_argument", "There is nothing to send. Give text, paste, keys, enter or interrupt."
            )
        if (guard := params.if_foreground_pid) is not None and not self._pty.in_foreground(guard):
            raise OrcaError(
                "terminal_busy", f"Process {guard} is no longer in the foreground, so nothing was sent."
            )
        return keys

    def _modes(self) -> Modes:
        screen = self._output.screen.live
        return Modes(
            screen.application_cursor, screen.bracketed_paste, screen.keyboard_flags, screen.modify_other_keys
        )

    def _encode_keys(self, keys: list[Key]) -> bytes:
        modes = self._modes()
        return "".join(encode_key(key, modes) for key in keys).encode()

    def _interrupt_key(self) -> bytes:
        return encode_key(INTERRUPT, Modes(keyboard_flags=self._modes().keyboard_flags)).encode()

    def _encoded_items(self, paste: str, keys: list[Key]) -> Iterator[Item]:
        """The items whose bytes depend on the program's modes."""

        def encode_pasted() -> bytes:
            modes = self._modes()
            pasted.closer = PASTE_END.encode() if modes.bracketed_paste else b""
            return encode_paste(paste, modes).encode()

        if paste:
            yield (pasted := Item(encode_pasted, len(paste.encode())))
        start = 0
        for end, key in enumerate(keys, start=1):
            if key == ESCAPE or end == len(keys):
                gap = ESCAPE_GAP_SECONDS if start else 0.0
                yield Item(partial(self._encode_keys, keys[start:end]), end - start, gap=gap)
                start = end

    def _would_be_cut(self, data: bytes) -> bool:
        lines = (self._recipient.draft.encode() + data).splitlines()
        return max(map(len, lines), default=0) > _CANONICAL_LINE_BYTES and self._recipient.reads_whole_lines()


def _cleaned(paste: str) -> tuple[str, list[str]]:
    cleaned = clean_paste(paste)
    removed = "Control characters were removed from the paste. To send them, use text or keys."
    return cleaned, [removed] if len(cleaned) != len(paste) else []


def _length(items: list[Item]) -> int:
    return sum(item.size if callable(item.data) else len(item.data) for item in items)
