"""The methods about the program in a terminal: reporting its state, explaining it, and prompting it."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from orca_daemon.protocol.base import Name, Result, Warnings, doc
from orca_daemon.protocol.terminals import (
    DEFAULT_TIMEOUT_MS,
    Milliseconds,
    Program,
    Terminal,
    TerminalParams,
)

MAX_MESSAGE_LENGTH = 512
MAX_ANSWER_LENGTH = 2**20


class ReportParams(TerminalParams):
    state: Annotated[
        Literal["starting", "working", "blocked", "done", "idle", "error", "unknown"] | None,
        doc("`unknown` withdraws an earlier report."),
    ] = None
    reason: Annotated[Literal["permission", "question", "auth"] | None, doc("For `blocked`.")] = None
    message: Annotated[str | None, doc("For people. It is made one line of at most 512 characters.")] = None
    answer: Annotated[str | None, doc("The agent's last message. Its last 1 Mi characters are kept.")] = None
    session: Annotated[Name | None, doc("The agent's own name for the conversation.")] = None


class ReportResult(Result):
    terminal: Terminal
    warnings: Warnings


class PromptParams(TerminalParams):
    text: Annotated[str, Meta(min_length=1, description="It may have several lines.")]
    wait: Annotated[bool, doc("Return when the turn has settled, with its answer.")] = False
    timeout_ms: Annotated[Milliseconds, doc("For the program to be ready, and the turn.")] = (
        DEFAULT_TIMEOUT_MS
    )
    client_mutation_id: Annotated[Name | None, doc("Repeating it types nothing again.")] = None


class PromptResult(Result):
    completed: Annotated[bool, doc("The turn ended in `done` or `idle`. Always false without `wait`.")]
    submitted: Annotated[bool, doc("The prompt was typed, and Enter pressed.")]
    offset: Annotated[int, doc("The output offset at that moment; pass it to `terminal.wait` as `since`.")]
    program: Program | None
    answer: Annotated[str | None, doc("Null without `wait`, and when nothing was submitted.")]
    answer_source: Annotated[str | None, doc("`report`: the agent's own words. `screen`: what it drew.")]
    truncated: Annotated[bool, doc("Part of the answer may be missing.")]
    warnings: Warnings
    reason: Annotated[str | UnsetType, doc("Why not: `blocked`, `error`, `exited` or `timeout`.")] = UNSET
    exit_code: Annotated[int | UnsetType | None, doc("For `exited`: the program's status.")] = UNSET


class Opinion(Result):
    """What one source says of a program's state."""

    source: Annotated[str, doc("`report`, `profile`, `tty` or `output`.")]
    rule: Annotated[str, doc("What was seen, such as the name of a profile's rule.")]
    state: Annotated[str | None, doc("Null if this source has nothing to say.")]
    reason: str | None
    message: str | None


class ExplainResult(Result):
    program: Program | None
    winner: Annotated[Opinion | None, doc("The opinion that the state rests on.")]
    opinions: Annotated[list[Opinion], doc("One for each source, in falling rank.")]
    profile: Annotated[str | None, doc("The name of the profile that recognises the program.")]
    session: Annotated[str | None, doc("As the agent's hooks reported it.")]
    warnings: Annotated[list[str], doc("Profile files that cannot be used.")]


class Dialog(Result):
    """The screen of a program that is blocked."""

    id: Annotated[str, doc("Pass it to `terminal.send` as `ifDialog`. Any input or new text changes it.")]
    lines: Annotated[list[str], doc("The visible rows, without the blank ones at either end.")]


class DialogResult(Result):
    program: Program | None
    dialog: Annotated[Dialog | None, doc("Null unless the state is `blocked`.")]
    answer: Annotated[str | None, doc("The agent's last message, where a hook gave it.")]
