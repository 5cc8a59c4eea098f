"""`terminal.restart`."""

from typing import Annotated

from orca_daemon.protocol.base import Name, Result, Warnings, doc
from orca_daemon.protocol.terminals import Caller, Terminal, TerminalParams


class RestartParams(TerminalParams):
    resume: Annotated[bool, doc("Continue its agent's conversation, in place of the launch.")] = False
    force: Annotated[bool, doc("First end its processes, as a close does, even if it is running.")] = False
    client_mutation_id: Annotated[Name | None, doc("Repeating it starts nothing again.")] = None
    caller: Annotated[Caller | None, doc("Gives the terminal its login variables. Never stored.")] = None


class RestartResult(Result):
    terminal: Terminal
    offset: Annotated[int, doc("Where the output of the new program begins.")]
    warnings: Warnings
