"""A terminal's commands."""

from datetime import datetime
from typing import Annotated

from orca_daemon.protocol.base import Count, Handle, Params, Result, doc


class Command(Result):
    """One command of a terminal's shell. Its line numbers are cursors of `terminal.read`."""

    id: Annotated[int, doc("Counts from 1 in each terminal. Pass it to `terminal.read` as `command`.")]
    command: Annotated[str | None, doc("Null if not known, and for a launch with the `view` scope.")]
    cwd: Annotated[str, doc("The folder in which it started.")]
    started_at: datetime
    duration_ms: Annotated[int | None, doc("Null while it runs, and when its end was not seen.")]
    exit_code: Annotated[int | None, doc("Null while it runs, and when not known.")]
    running: bool
    source: Annotated[str, doc("`typed`, `launch` or `run`.")]
    shortened: Annotated[bool, doc("`command` is only the start of a long text.")]
    prompt_line: Annotated[int, doc("The first line of its prompt.")]
    output_line: Annotated[int, doc("The first line of its output.")]
    end_line: Annotated[int | None, doc("The line after its output. Null while it runs.")]


class CommandsParams(Params):
    terminal: Handle
    limit: Annotated[Count | None, doc("At most this many, the newest.")] = None


class CommandsResult(Result):
    commands: Annotated[list[Command], doc("Oldest first.")]
    truncated: Annotated[bool, doc("Older commands have been dropped.")]
    limited: Annotated[bool, doc("There are more commands than `limit`.")]
    warnings: Annotated[list[str], doc("Why commands may be missing, such as a shell with no marks.")]
