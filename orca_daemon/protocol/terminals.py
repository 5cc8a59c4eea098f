"""The `terminal.*` methods that manage, type into and read a terminal."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, field

from orca_daemon.protocol.base import Cols, Count, Handle, Name, Params, Result, Rows, Warnings, doc
from orca_daemon.protocol.commands import Command
from orca_daemon.protocol.shells import ALLOWED_SHELLS

DEFAULT_TIMEOUT_MS = 300_000


def _any_case(name: str) -> str:
    return "".join(f"[{c}{c.upper()}]" if c.isalpha() else f"[{c}]" for c in name)


Title = Annotated[str, Meta(max_length=1024)]
Milliseconds = Annotated[int, Meta(ge=0, le=2**31 - 1)]
# The pattern goes only into the schema: `selected_shell` refuses with a clearer message.
ShellName = Annotated[
    str, Meta(extra_json_schema={"pattern": f"^({'|'.join(map(_any_case, ALLOWED_SHELLS))})$"})
]


class Program(Result):
    """What runs in the foreground of a terminal, and whether it needs anyone."""

    name: Annotated[str, doc("What a person would call it, such as `vim` or `pytest`.")]
    state: Annotated[str, doc("`starting`, `working`, `blocked`, `done`, `idle`, `error` or `unknown`.")]
    reason: Annotated[str | None, doc("For `blocked`: `permission`, `question` or `auth`.")]
    message: Annotated[str | None, doc("One line for people, such as the question. Untrusted text.")]
    source: Annotated[str, doc("What the state rests on: `report`, `profile`, `tty` or `output`.")]
    since: Annotated[datetime, doc("When the state began.")]
    progress: Annotated[int | None, doc("A percentage, if the program reports one.")] = None


class Startup(Result):
    """Why a new terminal's shell has not shown its prompt, or started its `command` or `argv`."""

    state: Annotated[str, doc("`starting`, `question`, `stuck`, `handed_over` or `abandoned`.")]
    message: Annotated[str, doc("The cause and the remedy. It may quote untrusted text.")]


class Terminal(Result):
    """A terminal as it is now."""

    handle: Annotated[str, doc("Names the terminal for its whole life, across restarts.")]
    title: Annotated[str | None, doc("Assigned by a caller.")]
    program_title: Annotated[str | None, doc("Set by the program.")]
    status: Annotated[str, doc("`running`, `exited` or `lost`.")]
    activity: Annotated[str, doc("`working`, `idle`, or `attention`: a bell, or blocked, done or error.")]
    pid: Annotated[int, doc("The shell's process id.")]
    foreground_pid: Annotated[int | None, doc("The leader of the foreground job, where known.")]
    shell: Annotated[str, doc("The shell that the terminal is.")]
    cwd: Annotated[str, doc("The present working folder.")]
    project: str | None
    cols: int
    rows: int
    exit_code: Annotated[int | None, doc("Null while running, after a signal, and when not known.")]
    signal: Annotated[str | None, doc("The signal that ended the program, such as `SIGKILL`.")]
    created_at: datetime
    last_output_at: datetime | None
    exited_at: datetime | None
    program: Annotated[Program | None, doc("Null at a shell's prompt and after the exit.")] = None
    notification: Annotated[str | None, doc("The program's last one, until it is seen. Untrusted.")] = None
    cwd_host: Annotated[str | None, doc("The machine that `cwd` is on, if not this host. Untrusted.")] = None
    log_path: Annotated[str | None, doc("The folder on the host that holds its log, if it has one.")] = None
    restarted_at: Annotated[datetime | None, doc("Of the latest `terminal.restart`.")] = None
    restartable: Annotated[bool, doc("Its launch is stored. If not, a restart gives a plain shell.")] = False
    resumable: Annotated[bool, doc("It has an agent's conversation that a restart can `resume`.")] = False
    last_command: Annotated[Command | None, doc("The newest of `terminal.commands`. It may be running.")] = (
        None
    )
    failed: Annotated[bool, doc("It, its launch or a long command has failed, and that is not yet seen.")] = (
        False
    )
    startup: Annotated[Startup | None, doc("Null once the shell is ready and its launch is typed.")] = None


class TerminalParams(Params):
    terminal: Handle


class TerminalResult(Result):
    terminal: Terminal


class ShowResult(TerminalResult):
    offset: Annotated[int | None, doc("Where the output stands; a wait can take it as `since`.")] = None
    epoch: int | None = None


class Caller(Params):
    """The process that calls. The CLI and the clients fill it in for a daemon on their own machine."""

    env: Annotated[dict[str, str], doc("Its variables. Only `terminal.loginVariables` are taken.")] = {}
    umask: Annotated[int, Meta(ge=0, le=0o777, description="The terminal gets it too.")] | None = None
    nice: Annotated[int | None, doc("A terminal that must run at a lower priority gives a warning.")] = None


class CreateParams(Params):
    project: Annotated[Name | None, doc("Gives the folder and the runtime.")] = None
    cwd: Annotated[str | None, doc("Absolute, or relative to the project or else the home folder.")] = None
    title: Title | None = None
    cols: Cols = 120
    rows: Rows = 40
    env: Annotated[dict[str, str], doc("Added to the environment.")] = {}
    shell: Annotated[ShellName | None, doc("What the terminal is. Windows hosts only.")] = None
    command: Annotated[str | None, doc("Text in the shell's language, run inside the shell.")] = None
    argv: Annotated[list[str] | None, doc("A program and its exact arguments, run inside the shell.")] = None
    exit_with_command: Annotated[bool, doc("End the terminal with the program's own status.")] = False
    hooks: Annotated[bool, doc("Add the hooks of the agent in `argv`, which report its answers whole.")] = (
        False
    )
    log: Annotated[
        bool | None, doc("Keep its text on disk past the scrollback. Default: `terminal.log`.")
    ] = None
    client_mutation_id: Annotated[Name | None, doc("Repeating it returns the first terminal.")] = None
    dry_run: Annotated[bool, doc("Return the plan and create nothing.")] = False
    caller: Annotated[Caller | None, doc("Gives the terminal its login variables. Never stored.")] = None
    inherit_env: Annotated[bool, doc("Take the rest of `caller.env` too, as if it were in `env`.")] = False


class Plan(Result):
    """What a create would start."""

    shell: str
    argv: Annotated[list[str], doc("The process that owns the PTY.")]
    cwd: str
    env: Annotated[dict[str, str], doc("Variables set on top of the daemon's environment.")]
    unset_env: Annotated[list[str], doc("Variables of the daemon's that are withheld.")]
    input: Annotated[str | None, doc("Typed once the shell is ready.")]
    files: Annotated[dict[str, str], doc("Private files that carry what cannot be typed, by path.")]


class CreateResult(Result):
    warnings: Warnings
    terminal: Annotated[Terminal | UnsetType, doc("Absent for a dry run.")] = UNSET
    plan: Annotated[Plan | UnsetType, doc("Only for a dry run.")] = UNSET


class ListParams(Params):
    project: Name | None = None


class ListResult(Result):
    terminals: Annotated[list[Terminal], doc("Oldest first.")]


class RenameParams(TerminalParams):
    title: Annotated[Title | None, doc("Null or empty removes the title.")]


class ResizeParams(TerminalParams):
    cols: Cols
    rows: Rows


class SignalParams(TerminalParams):
    signal: Annotated[str | int, doc("`SIGINT`, `INT` or a number.")]


class SendParams(TerminalParams):
    """The parts go in this order: `interrupt`, `text`, `paste`, `keys`, `enter`."""

    text: Annotated[str | None, doc("Sent as it is.")] = None
    paste: Annotated[str | None, doc("Sent as a paste, bracketed if the program asked for that.")] = None
    keys: Annotated[list[str], doc("Named keys, such as `Enter`, `Up`, `F5`, `C-c` and `M-x`.")] = []
    enter: Annotated[bool, doc("Press Enter, apart from the text, so that a TUI takes it as a submit.")] = (
        False
    )
    interrupt: Annotated[bool, doc("Press Ctrl-C at once, and drop input that is still queued.")] = False
    subscription: Annotated[Count | None, doc("Type as this subscriber, so its viewport applies.")] = None
    if_foreground_pid: Annotated[Count | None, doc("Refuse unless this process is in the foreground.")] = None
    client_mutation_id: Annotated[Name | None, doc("Repeating it sends nothing again.")] = None
    force: Annotated[bool, doc("Send a paste with Enter even while a permission dialog is open.")] = False
    if_dialog: Annotated[Name | None, doc("Refuse unless `terminal.dialog` would still give this id.")] = None


class SendResult(Result):
    bytes_written: Annotated[int, doc("Bytes queued, in order.")]
    offset: Annotated[int, doc("The output offset before the input; pass it to `terminal.wait` as `since`.")]
    warnings: Warnings


class ReadParams(TerminalParams):
    screen: Annotated[bool, doc("Return the visible rows instead of logical lines.")] = False
    cursor: Annotated[Count | None, doc("Return completed lines from this `nextCursor` on.")] = None
    limit: Annotated[Count | None, doc("At most this many: the last, or with `cursor` the first.")] = None
    command: Annotated[
        Count | Literal["last"] | None, doc("Only the output of the command with this id.")
    ] = None


class ReadResult(Result):
    lines: list[str]
    next_cursor: Annotated[int, doc("Pass it as `cursor` to get the lines that follow.")]
    truncated: Annotated[bool, doc("Some lines are missing, or with `cursor` may have come twice.")]
    limited: Annotated[bool, doc("There are more lines than `limit`, or than one read takes from a log.")]


class SnapshotParams(TerminalParams):
    scrollback: Annotated[Count | None, doc("Lines of scrollback to include. Default: all.")] = None


class SnapshotResult(Result):
    ansi: Annotated[str, doc("Write it to a fresh emulator of this size.")]
    offset: Annotated[int, doc("Where the stream carries on.")]
    epoch: int
    cols: int
    rows: int


class WaitParams(TerminalParams):
    for_: Literal["exit", "text", "idle", "prompt", "tui-idle", "blocked", "settled", "launched"] = field(
        name="for"
    )
    pattern: Annotated[str | None, doc("For `text`: an RE2 pattern, tried on each rendered line.")] = None
    since: Annotated[Count | None, doc("Only output after this offset counts.")] = None
    also_since: Annotated[
        Count | None, doc("For `text`: the output after this offset counts as well as the screen.")
    ] = None
    idle_ms: Annotated[Milliseconds, doc("For `idle` and `tui-idle`: how long it must be quiet.")] = 1500
    timeout_ms: Milliseconds = DEFAULT_TIMEOUT_MS
    while_running: Annotated[bool, doc("Give up, with its status, once the foreground program ends.")] = False


class WaitResult(Result):
    satisfied: bool
    exit_code: Annotated[int | UnsetType | None, doc("Of the terminal or command that ended.")] = UNSET
    signal: str | UnsetType | None = UNSET
    match: Annotated[str | UnsetType, doc("For `text`: what the pattern matched.")] = UNSET
    line: Annotated[str | UnsetType, doc("For `text`: the whole line.")] = UNSET
    truncated: Annotated[bool | UnsetType, doc("It gave up, and `since` had already left the ring.")] = UNSET
    reason: Annotated[str | UnsetType, doc("Why it gave up: `timeout`, `exited` or `not_launched`.")] = UNSET
    warnings: Annotated[list[str] | UnsetType, doc("Why the terminal's launch has not started.")] = UNSET
    program: Annotated[Program | None, doc("As it is when the wait ends.")] = None
    answer: Annotated[str | UnsetType, doc("For `settled`: the agent's last message, from a hook.")] = UNSET


class RunParams(TerminalParams):
    command: Annotated[str, doc("Text in the shell's language; it may have several lines.")]
    timeout_ms: Milliseconds = DEFAULT_TIMEOUT_MS
    client_mutation_id: Annotated[Name | None, doc("Repeating it follows the first run.")] = None


class RunResult(Result):
    completed: bool
    exit_code: Annotated[int | None, doc("The command's status, or the shell's if the command ended it.")]
    output: Annotated[str, doc("The command's own output, rendered as text.")]
    truncated: Annotated[bool, doc("The start of the output was dropped.")]
    duration_ms: int
    reason: Annotated[str | UnsetType, doc("Why it gave up: `timeout` or `exited`.")] = UNSET
