"""`terminal.run`: type a command at the prompt, and render the output between its two marks."""

import asyncio
import secrets
import time

from msgspec import UNSET

from orca_daemon.launch import plan_run
from orca_daemon.launch.model import Typed
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import RunParams, RunResult
from orca_daemon.screen import OutputFilter, Screen
from orca_daemon.terminals.feeding import feed_slice, is_heavy
from orca_daemon.terminals.input_queue import Item
from orca_daemon.terminals.prompt import Command, Span
from orca_daemon.terminals.pulse import background
from orca_daemon.terminals.terminal import Terminal
from orca_daemon.terminals.waits import check_marks

MAX_OUTPUT_ROWS = 100_000
_SKIP_BYTES = 2**20  # longer output may have more rows than we keep
_BUSY_GRACE_SECONDS = 0.5  # for a command that is just ending, such as one that was interrupted
# Back at a quiet prompt for this long, the command is over although its own D mark has not come:
_CUT_SHORT_SECONDS = 0.2  # the shell's has, as after an interrupt
_NOT_RUN_SECONDS = 2.0  # none has, so the shell rejected the line


async def run(terminal: Terminal, params: RunParams) -> RunResult:
    began = time.monotonic()
    deadline = began + params.timeout_ms / 1000
    record, files, _ = terminal.record, terminal.store.launch_files, terminal.pty
    check_marks(terminal, "run", promised=record.command_marks)
    name = secrets.token_hex(4)

    def plan(folder: str) -> Typed:
        return plan_run(record.dialect, params.command, folder, name)

    typed = plan(files.folder(record.handle))
    command, entered = Command(f"aid={name}".encode()), False
    try:
        if typed.files:
            typed = await asyncio.to_thread(
                files.write, record.handle, typed, lambda typed: typed.files, plan
            )
        if await _await_prompt(terminal, deadline):
            line = typed.text.encode() + b"\r"
            terminal.input.add(Item(line, len(line)))
            terminal.prompt.command, entered, began = command, True, time.monotonic()
            await _await_end(terminal, command, deadline)
    finally:
        # The shell may yet read the file of an unfinished command; that one goes with the terminal.
        if typed.files and (command.ended or not entered):
            background(asyncio.to_thread(files.remove, typed.files))

    duration_ms = round((time.monotonic() - began) * 1000)
    completed, running = command.ended, terminal.running
    span = command.output or Span(terminal.ring.end)
    output, truncated = await _render(
        terminal, span.start, terminal.ring.end if span.end is None else span.end
    )
    return RunResult(
        completed=completed,
        exit_code=span.status if completed or running else record.exit_code,
        output=output,
        truncated=truncated,
        duration_ms=duration_ms,
        reason=UNSET if completed else "timeout" if running else "exited",
    )


async def _await_prompt(terminal: Terminal, deadline: float) -> bool:
    """Wait for a shell that is starting or drawing its prompt; refuse one that is busy."""
    prompt, busy_since = terminal.prompt, None
    while terminal.running:
        now = time.monotonic()
        left = check_marks(terminal, "run", promised=True)
        if terminal.starting or prompt.last_mark not in "BC":
            busy_since = None
        elif now < prompt.settled_at and prompt.awaits_command:
            left = prompt.settled_at - now
        elif obstacle := _obstacle(terminal):
            busy_since = busy_since or now
            left = busy_since + _BUSY_GRACE_SECONDS - now
            if left <= 0 or now >= deadline:
                raise OrcaError("terminal_busy", f"{obstacle} Wait for the prompt, or send an interrupt.")
        else:
            return True
        if not await terminal.pulse.wait_before(deadline, left):
            break
    return False


def _obstacle(terminal: Terminal) -> str | None:
    if not (terminal.prompt.awaits_command and terminal.shell_in_foreground()):
        return "The shell is busy with another command."
    if terminal.input_pending or terminal.prompt.line.strip(" "):
        return "Something is already typed at the prompt."
    return None


async def _await_end(terminal: Terminal, command: Command, deadline: float) -> None:
    while not command.ended and terminal.running:
        left = None
        if terminal.prompt.awaits_command and not terminal.input_pending and terminal.shell_in_foreground():
            patience = _CUT_SHORT_SECONDS if command.other_end else _NOT_RUN_SECONDS
            left = terminal.activity.last_event + patience - time.monotonic()
            if left <= 0:
                command.end_at(command.other_end or Span(terminal.ring.end))
                return
        if not await terminal.pulse.wait_before(deadline, left):
            return


async def _render(terminal: Terminal, start: int, stop: int) -> tuple[str, bool]:
    if start >= stop:
        return "", False
    ring = terminal.ring
    cursor = ring.seek(start) or ring.earliest()
    cut = cursor.offset > start
    _, cols, rows = ring.resize_at(cursor.resize)
    screen = Screen(cols, rows, MAX_OUTPUT_ROWS)
    terminal.flow.hold(cursor)
    try:
        if stop - cursor.offset > _SKIP_BYTES and ring.run_end(cursor) >= stop:
            cursor.offset += await asyncio.to_thread(_skip, screen, ring.read(cursor.offset, stop))
        while cursor.offset < stop:
            await feed_slice(screen, ring, cursor, stop)
            terminal.flow.update()
    finally:
        terminal.flow.release(cursor)
    return await asyncio.to_thread(_text, screen, cut) if is_heavy(screen) else _text(screen, cut)


def _skip(screen: Screen, output: bytes) -> int:
    return screen.fast_forward(output) if OutputFilter().feed(output).plain else 0


def _text(screen: Screen, cut: bool) -> tuple[str, bool]:
    read = screen.read(None, None)
    lines = list(read.lines)
    if cut and len(lines) > 1:
        del lines[0]  # it may start in the middle of a character or a sequence
    # Blank rows above the cursor are the line feeds that ended the output.
    last_written = max((y for y, row in enumerate(screen.visible()) if row), default=0)
    ending = "\n" * max(0, screen.cursor[1] - last_written)
    return "\n".join(lines).rstrip("\n") + ending, cut or read.truncated
