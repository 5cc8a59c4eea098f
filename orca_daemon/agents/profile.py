"""What a profile says. Each field is a key of its TOML file; `docs/agents.md` describes them for users."""

import functools
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from orca_daemon.agents.patterns import PLACES, compile_pattern

MAX_RULES = 64

Word = Annotated[str, Meta(min_length=1, max_length=256)]
State = Literal["starting", "working", "blocked", "idle", "error", "unknown"]
Reason = Literal["permission", "question", "auth"]
Argument = Annotated[str, Meta(pattern=r"^[^\x00]*$")]
Variable = Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
FileName = Annotated[str, Meta(pattern=r"^(\.?[\w-][\w.-]*/)*[\w-][\w.-]*$")]  # never `..`, nor absolute
Text = str | dict[str, Any]  # a table is written as JSON


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel", dict=True):
    """It applies when all its patterns match."""

    name: Word
    state: State
    reason: Reason | None = None
    message: str | None = None  # `$name` is what the group `(?P<name>...)` matched
    at_start: bool = False  # only while the program has not `started`
    queued: bool = False  # the agent holds a prompt that it has not begun
    unwrap: bool = False  # a full row runs on into the next
    title: str = ""
    bottom: str = ""
    before_cursor: str = ""
    after_cursor: str = ""
    screen: str = ""

    @functools.cached_property
    def patterns(self) -> list[tuple[str, Any]]:
        """Each place and its pattern, compiled on first use because most daemons never meet most agents."""
        sources = {place: getattr(self, place) for place in PLACES}
        return [(place, compile_pattern(source, place)) for place, source in sources.items() if source]


class Hooks(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    """What `hooks` on a create adds to the agent's launch. `hooks.py` fills in the placeholders."""

    args: tuple[Argument, ...] = ()
    after: tuple[Word, ...] = ()  # flags with a value. `args` go after the last of them, so as to win
    env: dict[Variable, Text] = {}
    files: dict[FileName, Text] = {}
    after_turn: tuple[Argument, ...] = ()  # an argv that the daemon runs, for an agent that can run no hook
    stores_contents: bool = False  # they make the agent write its conversation to one of the files


class ResumeArgs(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    """Which of a launch's arguments follow `resume`. `resuming.py` applies it.

    An entry is as in a help text: `--verbose`, `-m|--model NAME`, `--debug [FILTER]`, `--dir PATH...`.
    """

    keep: tuple[Word, ...] = ()
    drop: tuple[Word, ...] = ()  # without a warning
    keep_others: bool = False  # for an agent that takes no prompt as a bare word


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    name: Word
    commands: tuple[Word, ...]  # names of the program, a script or a Python module
    packages: tuple[Word, ...] = ()  # as `npx` or `uvx` take them, and as folders in `node_modules`
    clear_keys: tuple[Word, ...] = ()
    resume: tuple[Word, ...] = ()  # an argv, in which `{session}` stands for the conversation
    resume_args: ResumeArgs = ResumeArgs()
    resume_needs_turn: bool = False  # it names a conversation at its start, but stores none that is empty
    parts: dict[str, str] = {}  # `{{name}}` in a pattern stands for one of these
    hooks: Hooks | None = None
    rules: Annotated[tuple[Rule, ...], Meta(max_length=MAX_RULES)] = ()
