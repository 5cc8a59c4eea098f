"""The prompt as JSON, in version 1 of the shared memory. It keeps waits and runs right after a restart."""

import msgspec

from orca_daemon.terminals.shell.greeting import Greeting
from orca_daemon.terminals.shell.prompt import Prompt, Span, TypedLine
from orca_daemon.terminals.shell.states import Line, Phase

# A phase is stored as the last mark, and whether a line has been entered since the prompt.
_MARKS = {
    Phase.STARTING: (" ", False),
    Phase.PROMPTING: ("A", False),
    Phase.READY: ("B", False),
    Phase.SUBMITTED: ("B", True),
    Phase.SUBMITTED_REDRAWING: ("A", True),
    Phase.RUNNING: ("C", False),
    Phase.FINISHED: ("D", False),
}
_PHASES = {stored: phase for phase, stored in _MARKS.items()}


class _Stored(msgspec.Struct, rename="camel"):
    last_mark: str
    submitted: bool
    typed_ahead: bool
    touched: bool
    line: str
    # The rest are the prompt's attributes of the same names.
    command_marks: bool
    status: int | None
    shell_job: int | None
    prompt_end: int
    settled_at: float
    empty_row: tuple[int, str] | None
    typed: list[TypedLine]
    editing: list[Span]
    command_lines: list[str]
    input_line: int = 0
    first_line: int = 0
    command_rows: list[tuple[int, int]] = []
    greeting: Greeting | None = None
    greeted: bool = False


_ALIKE = _Stored.__struct_fields__[_Stored.__struct_fields__.index("command_marks") :]


def encode(prompt: Prompt) -> bytes:
    ahead, touched = prompt.line is Line.TYPED_AHEAD, prompt.line is Line.TOUCHED
    alike = {name: getattr(prompt, name) for name in _ALIKE}
    return msgspec.json.encode(_Stored(*_MARKS[prompt.phase], ahead, touched, prompt.draft, **alike))


def decode(data: bytes, last_mark: str, command_marks: bool) -> Prompt:
    """`last_mark` is the ring's. If it differs, the daemon was killed before it could store the prompt."""
    phase = _PHASES[last_mark, False]
    try:
        stored = msgspec.json.decode(data, type=_Stored)
    except msgspec.DecodeError:  # none has been stored yet
        return Prompt(command_marks, phase)
    prompt = Prompt(**{name: getattr(stored, name) for name in _ALIKE}, phase=phase, draft=stored.line)
    prompt.line = Line.TOUCHED if stored.touched else Line.TYPED_AHEAD if stored.typed_ahead else Line.EMPTY
    if stored.last_mark == last_mark:
        prompt.phase = _PHASES.get((last_mark, stored.submitted), phase)
    else:
        prompt.status = None  # it may be an earlier command's
    return prompt
