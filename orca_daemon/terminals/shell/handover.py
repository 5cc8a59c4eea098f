"""Getting a shell's hook to take a command. launch/shells/run.py describes the exchange."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from orca_daemon.launch.shells import dialects
from orca_daemon.launch.shells import run as exchange
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.input.queue import InputQueue
from orca_daemon.terminals.lifecycle import Lifecycle
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.shell.command import Command
from orca_daemon.terminals.shell.greeting import Greeting
from orca_daemon.terminals.shell.offer import Offer, Outcome
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.shell.states import Line
from orca_daemon.terminals.storage.record import Mutation

HALF_TYPED = "Something is already typed at the prompt. Send Enter to run it, or an interrupt to drop it."

_REPEAT_SECONDS = 0.5  # an editor that waited for the rest of a key, as after Escape, has used up the first
_INTERRUPT_SECONDS = 1.5  # an unread answer can leave it in a search, which only Ctrl-C is sure to end
_LEAST_SECONDS, _MOST_SECONDS = 5.0, 10.0  # for the hook to ask, whatever the caller's own timeout
_START_SECONDS = 1.0  # for the command to begin, before other input is let through
_LITTERED_BY_ANSWERS = ("bash", "zsh", "pwsh")  # the other editors know an answer from typing


@dataclass(slots=True)
class Handover:
    life: Lifecycle
    shell: Shell
    queue: InputQueue
    output: Output

    async def give(
        self, command: Command, name: str, hook: Greeting, deadline: float, mutation: Mutation | None
    ) -> None:
        """Return once the shell has the command, or has exited. An interrupt meanwhile ends the command."""
        dialect = dialects.BY_NAME.get(hook.dialect)
        if not (dialect and dialect.run and (knock := exchange.knock(dialect, hook.route))):
            raise OrcaError(
                "unsupported",
                f"This version of {hook.dialect} cannot take a command from its hook. Upgrade it, or use "
                "send and wait for text.",
            )
        command.announced = not dialect.run.tags_marks
        offer = Offer(command, exchange.message(dialect, command.text, name), self.shell.littered, mutation)
        self.shell.offer = offer
        try:
            with self.queue.reserved():
                await self._knock(offer, knock, hook, deadline)
                if offer.outcome is Outcome.TAKEN:
                    patience = _MOST_SECONDS if command.announced else _START_SECONDS
                    await self._until(lambda: command.tagged or offer.outcome is not Outcome.TAKEN, patience)
        finally:
            self.shell.offer = None
            self.output.changes.announce()
        if offer.outcome is Outcome.DRAFT:
            raise OrcaError("terminal_busy", HALF_TYPED)
        if offer.outcome is Outcome.INTERRUPTED and self.shell.runs.latest is not command:
            command.end_at(self.output.ring.end, None)
        elif offer.outcome is Outcome.OPEN and self.life.running:
            raise OrcaError(
                "terminal_busy",
                f"The line editor of {hook.dialect} did not answer, so nothing was run. If it is in a "
                "search or a menu, send Escape or an interrupt. Else its connection may hang, or a start-up "
                "file has removed the hook's key.",
            )

    async def _knock(self, offer: Offer, knock: bytes, hook: Greeting, deadline: float) -> None:
        def answered() -> bool:
            return offer.outcome is not Outcome.OPEN

        shell, now = self.shell, time.monotonic()
        give_up = min(max(deadline, now + _LEAST_SECONDS), now + _MOST_SECONDS)
        self.queue.add_urgent(knock)
        if hook.route == "key" and not await self._until(answered, _REPEAT_SECONDS) and shell.at_prompt():
            # What the editor made of the first is ours to replace, unless it could be a person's draft.
            offer.over_litter = offer.over_litter or shell.prompt.line is not Line.TOUCHED
            self.queue.add_urgent(knock)
            stuck = offer.over_litter and hook.dialect in _LITTERED_BY_ANSWERS and shell.littered
            if stuck and not await self._until(answered, _INTERRUPT_SECONDS) and shell.at_prompt():
                await self._interrupt(offer, knock)
        await self._until(answered, give_up - time.monotonic())

    async def _interrupt(self, offer: Offer, knock: bytes) -> None:
        """Press Ctrl-C, and knock at the prompt that follows. A hook that asks before it is about to die."""
        shell, before = self.shell, self.shell.prompt.greeting
        offer.paused = True
        self.queue.add_urgent(b"\x03")
        await self._until(
            lambda: shell.prompt.greeting is not before and shell.at_prompt(), _INTERRUPT_SECONDS
        )
        offer.paused = False
        if shell.at_prompt():
            self.queue.add_urgent(knock)

    async def _until(self, condition: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self.life.running and not condition():
            if not await self.output.changes.wait_before(deadline):
                return condition()
        return True
