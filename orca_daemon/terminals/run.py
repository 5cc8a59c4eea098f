"""`terminal.run`: type a command at the prompt, and render the output between its two marks."""

import asyncio
import secrets
import time

from msgspec import UNSET

from orca_daemon.launch import plan_run
from orca_daemon.launch.model import RunPlan
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import RunParams, RunResult
from orca_daemon.screen import Screen
from orca_daemon.terminals.feeding import feed_slice, is_heavy
from orca_daemon.terminals.input_queue import Item
from orca_daemon.terminals.prompt import SETTLE_SECONDS, Command, Span
from orca_daemon.terminals.pulse import background
from orca_daemon.terminals.terminal import Terminal
from orca_daemon.terminals.waits import check_marks

MAX_OUTPUT_ROWS = 100_000
_BUSY_GRACE_SECONDS = 0.5  # for a command that is just ending, such as one that was interrupted
# Back at a quiet prompt for this long, the command is over although its own D mark has not come:
_CUT_SHORT_SECONDS = 0.2  # the shell's has, as after an interrupt
_NOT_RUN_SECONDS = 2.0  # none has, so the shell rejected the line

_BUSY = "The shell is busy with another command. Wait for the prompt, or send an interrupt."
_HALF_TYPED = "Something is already typed at the prompt. Send Enter to run it, or an interrupt to drop it."


async def run(terminal: Terminal, params: RunParams) -> RunResult:
    began = time.monotonic()
    deadline = began + params.timeout_ms / 1000
    record, files, _ = terminal.record, terminal.store.launch_files, terminal.pty
    check_marks(terminal, "run", promised=record.command_marks)
    name = secrets.token_hex(4)

    def plan(folder: str) -> RunPlan:
        return plan_run(record.dialect, params.command, folder, name)

    typed = plan(files.folder(record.handle))
    command, entered = Command(typed.tag), False
    try:
        if typed.files:
            typed = await asyncio.to_thread(
                files.write, record.handle, typed, lambda typed: typed.files, plan
            )
        if await _await_prompt(terminal, deadline):
            line = typed.text.encode() + b"\r"
            terminal.input.add(Item(line, len(line)))
            terminal.intake.command, entered, began = command, True, time.monotonic()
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
        free = terminal.at_prompt() and not terminal.input_pending
        settled_at = max(
            prompt.settled_at, terminal.input.last_write + SETTLE_SECONDS if prompt.touched else 0
        )
        if terminal.starting or prompt.last_mark not in "BC":
            busy_since = None
        elif free and now < settled_at and now < (busy_since or now) + _BUSY_GRACE_SECONDS:
            busy_since, left = busy_since or now, settled_at - now
        elif free and not prompt.touched:
            return True
        elif free and now >= settled_at and await _line_is_empty(terminal):
            prompt.touched, prompt.line = False, ""
            continue
        else:
            busy_since = busy_since or now
            left = busy_since + _BUSY_GRACE_SECONDS - now
            if left <= 0 or now >= deadline:
                raise OrcaError("terminal_busy", _HALF_TYPED if free else _BUSY)
        if not await terminal.pulse.wait_before(deadline, left):
            break
    return False


async def _line_is_empty(terminal: Terminal) -> bool:
    last_write = terminal.input.last_write
    return (
        await terminal.parser.inspect(terminal.prompt.shows_empty_line)
        and terminal.input.last_write == last_write
    )


async def _await_end(terminal: Terminal, command: Command, deadline: float) -> None:
    while not command.ended and terminal.running:
        left = None
        if terminal.at_prompt() and not terminal.input_pending:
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
    first = max(start, ring.start)
    if stop - first > MAX_OUTPUT_ROWS:  # what would scroll away need not be drawn
        first += await asyncio.to_thread(_surplus, ring.read(first, stop))
    cursor = ring.seek(first) or ring.earliest()
    cut = cursor.offset > start
    _, cols, rows = ring.resize_at(cursor.resize)
    screen = Screen(cols, rows, MAX_OUTPUT_ROWS)
    terminal.flow.hold(cursor)
    try:
        while cursor.offset < stop:
            await feed_slice(screen, ring, cursor, stop)
            terminal.flow.update()
    finally:
        terminal.flow.release(cursor)
    return await asyncio.to_thread(_text, screen, cut) if is_heavy(screen) else _text(screen, cut)


def _surplus(output: bytes) -> int:
    head, *kept = output.rsplit(b"\n", MAX_OUTPUT_ROWS + 1)
    return len(head) if len(kept) > MAX_OUTPUT_ROWS else 0


def _text(screen: Screen, cut: bool) -> tuple[str, bool]:
    read = screen.read(None, None)
    lines = list(read.lines)
    if cut and len(lines) > 1:
        del lines[0]  # it may start in the middle of a character or a sequence
    # Blank rows above the cursor are the line feeds that ended the output.
    last_written = max((y for y, row in enumerate(screen.visible()) if row), default=0)
    ending = "\n" * max(0, screen.cursor[1] - last_written)
    return "\n".join(lines).rstrip("\n") + ending, cut or read.truncated
