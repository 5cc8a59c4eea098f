"""`terminal.run`: give a command to the shell at its prompt, and render the output between its two marks."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field

from msgspec import UNSET

from orca_daemon.concurrency import Share, Tasks
from orca_daemon.launch import plan_run
from orca_daemon.launch.shells import run as exchange
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import RunParams, RunResult
from orca_daemon.pty.interface import Pty
from orca_daemon.terminals.input.queue import InputQueue, Item
from orca_daemon.terminals.lifecycle import Lifecycle
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.output.text import render_text
from orca_daemon.terminals.shell import unhooked
from orca_daemon.terminals.shell.command import Command
from orca_daemon.terminals.shell.handover import HALF_TYPED, Handover
from orca_daemon.terminals.shell.prompt import SETTLE_SECONDS, Span
from orca_daemon.terminals.shell.runs import Ran
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.shell.states import Edit, Line, Phase
from orca_daemon.terminals.storage.launch_files import LaunchFiles
from orca_daemon.terminals.storage.record import Mutation, Record

_BUSY_GRACE_SECONDS = 0.5  # for a command that is just ending, such as one that was interrupted
# Back at a quiet prompt for this long, the command is over although its own D mark has not come:
_CUT_SHORT_SECONDS = 0.2  # if the shell's own D has come, as after an interrupt
_NOT_RUN_SECONDS = 2.0  # if none has, which means that the shell rejected the line

_PROMPT_IS_COMING = (Phase.STARTING, Phase.PROMPTING, Phase.SUBMITTED_REDRAWING, Phase.FINISHED)


@dataclass(slots=True)
class Runner:
    record: Record
    life: Lifecycle
    shell: Shell
    queue: InputQueue
    output: Output
    files: LaunchFiles
    tasks: Tasks
    pty: Pty
    _unsent: list[Mutation] = field(default_factory=list)  # of calls that are waiting for the prompt

    @property
    def handover(self) -> Handover:
        return Handover(self.life, self.shell, self.queue, self.output)

    async def run(self, params: RunParams, mutation: Mutation | None, share: Share) -> RunResult:
        deadline, runs = time.monotonic() + params.timeout_ms / 1000, self.shell.runs
        while mutation in self._unsent:  # the first call with this id may yet send the command, or not
            if not await self.output.changes.wait_before(deadline):
                raise OrcaError("outcome_unknown", "An earlier call with this id still waits for the prompt.")
        if not (ran := runs.ledger.find(mutation)):
            self._unsent += [mutation] if mutation else []
            try:
                ran = await self._start(params, mutation, deadline)
            finally:
                if mutation:
                    self._unsent.remove(mutation)
                    self.output.changes.announce()
        elif not ran.command.ended and ran.command is not runs.latest:
            raise OrcaError(
                "outcome_unknown",
                "This command was run, but its end was never seen. Read the terminal.",
                reason="end_unseen",
            )
        if ran.command is runs.latest:
            await self._await_end(ran.command, deadline)
            runs.store()
        if not ran.command.ended:
            self.life.refuse_if_handed_over()
        return await self._result(ran.command, ran.duration_ms, share)

    async def _start(self, params: RunParams, mutation: Mutation | None, deadline: float) -> Ran:
        self.shell.check_marks("run", of_commands=True)
        name = secrets.token_hex(4)
        command = Command(exchange.clean_command(params.command), f"aid={name}".encode())
        began = time.time()
        if await self._await_prompt(deadline):
            began = time.time()
            if hook := self.shell.hook:
                await self.handover.give(command, name, hook, deadline, mutation)
            elif self.record.greets or self.shell.was_replaced():
                raise unhooked.no_hook(self.pty)
            else:
                await self._type_for_old_hook(command, name, deadline, mutation)
        return self.shell.runs.ledger.find(mutation) or Ran(command, began)

    async def _result(self, command: Command, duration_ms: int, share: Share) -> RunResult:
        completed, running, end = command.ended, self.life.running, self.output.ring.end
        span = command.output or Span(end)
        text, truncated = await render_text(
            self.output, share, span.start, end if span.end is None else span.end
        )
        return RunResult(
            completed=completed,
            exit_code=span.status if completed or running else self.life.exit.code,
            output=text,
            truncated=truncated,
            duration_ms=duration_ms,
            reason=UNSET if completed else "timeout" if running else "exited",
        )

    async def _type_for_old_hook(
        self, command: Command, name: str, deadline: float, mutation: Mutation | None
    ) -> None:
        plan = plan_run(self.record.dialect, command.text, self.files.folder(self.record.handle), name)
        command.tag, entered = plan.tag, False
        try:
            if plan.files:
                await self.tasks.complete(asyncio.to_thread(self.files.write, plan.files))
            if await self._await_prompt(deadline):
                line = plan.text.encode() + b"\r"
                self.shell.runs.begin(command, mutation)
                self.queue.add(Item(line, len(line)))
                entered = True
                await self._await_end(command, deadline)
        finally:
            # The shell may yet read the file of an unfinished command; that one goes with the terminal.
            if plan.files and (command.ended or not entered):
                self.tasks.start(asyncio.to_thread(self.files.remove, plan.files))

    async def _await_prompt(self, deadline: float) -> bool:
        """Wait for a shell that is starting or drawing its prompt; refuse one that stays busy."""
        busy_since = None
        while self.life.running:
            now = time.monotonic()
            left = self.shell.check_marks("run", of_commands=True)
            if self.shell.starting or self.shell.prompt.phase in _PROMPT_IS_COMING:
                busy_since = None
            else:
                busy_since = busy_since or now
                patience = busy_since + _BUSY_GRACE_SECONDS - now
                free = self._is_free()
                if free and patience > 0 and (settling := self._settled_at() - now) > 0:
                    left = settling
                elif free and self._line_is_empty(now):
                    return True
                elif patience > 0 and now < deadline:
                    left = patience
                elif free:
                    raise OrcaError("terminal_busy", HALF_TYPED)
                else:
                    raise self._busy()
            if not await self.output.changes.wait_before(deadline, left):
                break
        return False

    def _is_free(self) -> bool:
        return self.shell.at_prompt() and not self.shell.input_pending and not self.shell.offer

    def _busy(self) -> OrcaError:
        shell, discipline = self.shell, self.pty.line_discipline()
        raw = discipline is not None and not discipline.canonical
        if not raw or shell.prompt.greeted or shell.offer:
            return unhooked.busy(self.pty, may_be_new=False)
        # The shell that greeted us is in raw mode too while it runs `read -n`, and PowerShell always is.
        editor = self.output.screen.live.bracketed_paste
        new = not shell.in_foreground() or (editor and shell.was_replaced())
        last = shell.prompt.greeting
        return unhooked.busy(self.pty, may_be_new=new, known=last.dialect if last else None, editor=editor)

    def _settled_at(self) -> float:
        """When the shell will have shown, or taken, all the input that it has."""
        prompt = self.shell.prompt
        echoed_at = self.queue.last_write + SETTLE_SECONDS if prompt.line is Line.TOUCHED else 0
        return max(prompt.settled_at, echoed_at)

    def _line_is_empty(self, now: float) -> bool:
        prompt = self.shell.prompt
        touched = prompt.line is Line.TOUCHED
        shown = touched and now >= self._settled_at() and not self.shell.has_unshown_input()
        if shown and prompt.shows_empty_line(self.output.screen.live):
            prompt.edit(Edit.SEEN_EMPTY)
            prompt.draft = ""
        elif touched and self.shell.hook and prompt.draft and not prompt.draft.strip("\x1b"):
            # Escape changes vi's mode, which a prompt may show. The hook will say whether there is text.
            self.shell.littered = False
            return True
        return prompt.line is not Line.TOUCHED

    async def _await_end(self, command: Command, deadline: float) -> None:
        while not command.ended and self.life.running:
            left = None
            if self._is_free():
                mark = command.untagged_end
                quiet_since = max(self.output.last_time, self.queue.last_write)
                left = quiet_since + (_CUT_SHORT_SECONDS if mark else _NOT_RUN_SECONDS) - time.monotonic()
                if left <= 0:
                    command.end_at(*((mark.start, mark.status) if mark else (self.output.ring.end, None)))
                    return
            if not await self.output.changes.wait_before(deadline, left):
                return
