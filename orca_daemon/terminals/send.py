"""`terminal.send`: text, a paste, named keys, Enter and Ctrl-C."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import SendParams, SendResult
from orca_daemon.terminals.input_queue import ESCAPE_GAP_SECONDS, SUBMIT_GAP_SECONDS, Item
from orca_daemon.terminals.keys import (
    ESCAPE,
    PASTE_END,
    Key,
    clean_paste,
    encode_key,
    encode_paste,
    parse_key,
)
from orca_daemon.terminals.prompt import is_typing
from orca_daemon.terminals.pulse import background
from orca_daemon.terminals.terminal import Terminal

MAX_KEYS = 4096
_START_PATIENCE_SECONDS = 2.0
_CANONICAL_LINE_BYTES = 4095 if sys.platform == "linux" else 1023


async def send(terminal: Terminal, params: SendParams, on_typing: Callable[[], None] | None) -> SendResult:
    """The input takes its place in the queue before this first suspends."""
    pty, guard, warnings = terminal.pty, params.if_foreground_pid, []
    if len(params.keys) > MAX_KEYS:
        raise OrcaError(
            "limit_exceeded", f"A send takes at most {MAX_KEYS} keys. Use text, or several sends."
        )
    keys = [parse_key(name) for name in params.keys]
    if params.text is None and params.paste is None and not (keys or params.enter or params.interrupt):
        raise OrcaError(
            "invalid_argument", "There is nothing to send. Give text, paste, keys, enter or interrupt."
        )
    if guard is not None and not pty.in_foreground(guard):
        raise OrcaError(
            "terminal_busy", f"Process {guard} is no longer in the foreground, so nothing was sent."
        )
    text = (params.text or "").encode()
    paste = clean_paste(params.paste or "")
    if len(paste) != len(params.paste or ""):
        warnings.append("Control characters were removed from the paste. To send them, use text or keys.")

    if on_typing and (is_typing(text) or paste or keys or params.enter):
        on_typing()
    offset = terminal.ring.end
    if params.interrupt and (dropped := terminal.input.interrupt()):
        warnings.append(f"The interrupt dropped {dropped:,} bytes that were still queued.")
    if _would_be_cut(terminal, text + paste.encode()):
        warnings.append(
            f"The program reads whole lines (canonical mode), and the kernel cuts a line after "
            f"{_CANONICAL_LINE_BYTES:,} bytes. Send shorter lines, or pass the text in a file."
        )

    modal = list(_modal_items(terminal, paste, keys))
    items = [Item(text, len(text))] if text else []
    items += modal
    if params.enter:
        # Alone too, it may closely follow the text of another send.
        gap = SUBMIT_GAP_SECONDS if items or terminal.input.follows_closely() else 0.0
        items.append(Item(b"\r", 1, gap=gap))
    for item in items:
        item.guard = guard
    terminal.input.add(*items)
    encoding = background(_encode(terminal, modal)) if modal else None
    # So that a read that follows sees the effect, even on a terminal made a moment ago.
    deadline = time.monotonic() + _START_PATIENCE_SECONDS
    while terminal.starting and await terminal.pulse.wait_before(deadline):
        pass
    if encoding and not terminal.starting:
        await asyncio.shield(encoding)
    written = sum(item.size if callable(item.data) else len(item.data) for item in items)
    return SendResult(bytes_written=written + params.interrupt, offset=offset, warnings=warnings)


def _modal_items(terminal: Terminal, paste: str, keys: list[Key]) -> Iterator[Item]:
    """What can be encoded only when the program's modes are known."""

    def encode_pasted() -> bytes:
        pasted.closer = PASTE_END.encode() if terminal.modes.bracketed_paste else b""
        return encode_paste(paste, terminal.modes).encode()

    def encode_keys(run: list[Key]) -> bytes:
        return "".join(encode_key(key, terminal.modes) for key in run).encode()

    if paste:
        yield (pasted := Item(encode_pasted, len(paste.encode())))
    start = 0
    for end, key in enumerate(keys, start=1):
        if key == ESCAPE or end == len(keys):
            yield Item(
                partial(encode_keys, keys[start:end]), end - start, gap=ESCAPE_GAP_SECONDS if start else 0.0
            )
            start = end


async def _encode(terminal: Terminal, items: list[Item]) -> None:
    await terminal.pulse.until(lambda: not terminal.starting)
    await terminal.parser.catch_up()
    for item in items:
        item.resolve()
    terminal.input.pump()


def _would_be_cut(terminal: Terminal, data: bytes) -> bool:
    lines = (terminal.prompt.line.encode() + data).splitlines()
    if max(map(len, lines), default=0) <= _CANONICAL_LINE_BYTES:
        return False
    if terminal.record.launch and not terminal.record.launch.text:
        return False  # it waits for the shell's line editor
    discipline = terminal.pty.line_discipline()
    return bool(discipline and discipline.canonical) or terminal.starting
