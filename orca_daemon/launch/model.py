"""What goes into the planner and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from orca_daemon.agents import Profile
from orca_daemon.protocol import variables
from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.terminals import CreateParams


@dataclass(frozen=True, slots=True)
class Login:
    """The part of a caller that is true only for now, and so is never stored."""

    names: tuple[str, ...] = variables.LOGIN  # the `terminal.loginVariables` setting
    env: Mapping[str, str] | None = None  # the caller's values; None if it told nothing
    umask: int | None = None


@dataclass(frozen=True, slots=True)
class LaunchRequest:
    params: CreateParams
    project: Project | None
    handle: str
    folder: str  # private to this terminal, for `files`; the caller makes and removes it
    default_shell: str | None  # the `terminal.shell` setting
    prompt_marks: bool
    profiles: Sequence[Profile] = ()
    daemon_home: str = ""  # by which an agent's hooks find this daemon
    store_contents: bool = True  # the `terminal.storeContents` setting
    keep_scrollback: bool = False  # for a restart: clearing the screen must spare what is above it
    login: Login = field(default_factory=Login)  # of this request's own caller


@dataclass(frozen=True, slots=True)
class Typed:
    """One printable line to type, without its Enter, and the files to write first, by path."""

    text: str
    files: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class RunPlan(Typed):
    tag: bytes | None  # names this run in the marks around its output; None if the shell cannot add it


@dataclass(frozen=True, slots=True)
class LaunchPlan:
    shell: str  # as the terminal object shows it
    dialect: str  # for `plan_run`; it is stored, so a name never changes its meaning
    argv: Sequence[str]  # argv[0] is an absolute path
    command_line: str | None  # Windows: the raw text after the program, in place of argv[1:]
    spawn_cwd: str  # where the process starts, on this host
    cwd: str  # where the shell ends up
    env: Mapping[str, str]  # the whole environment
    files: Mapping[str, str]  # to write before the spawn, by path
    startup: Typed | None  # to type once the shell is ready
    prompt_marks: bool  # the shell will mark each prompt (OSC 133 A and B)
    command_marks: bool  # it will mark each command's output too (C and D), which `terminal.run` needs
    local: bool  # the shell is a process of this host's own system, not behind ssh or wsl.exe
    warnings: Sequence[str]
    hooks: bool = False  # the agent's hooks were added
    hooked_argv: Sequence[str] = ()  # the agent's argv with them
    after_turn: Sequence[str] = ()  # the one among them that the daemon runs
