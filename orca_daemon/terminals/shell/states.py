"""What a shell is doing, and what its command line holds: two small state machines.

A shell that has our hooks marks its output (OSC 133): A is the start of a prompt and B its end, C is the
start of a command's output and D its end. Input moves both machines too, because the shell's answer to a key
comes only later. An event that a state does not list leaves it as it is.
"""

import enum


class Phase(enum.Enum):
    STARTING = enum.auto()  # no mark has come yet
    PROMPTING = enum.auto()  # the prompt is being drawn
    READY = enum.auto()  # at the prompt
    SUBMITTED = enum.auto()  # a line was entered, and the shell has not yet shown that it took it
    SUBMITTED_REDRAWING = enum.auto()  # the same, while the shell draws that line's prompt again
    RUNNING = enum.auto()
    FINISHED = enum.auto()  # between a command and the next prompt


class Sign(enum.Enum):
    PROMPT_BEGAN = enum.auto()
    REDRAW_BEGAN = enum.auto()  # an A mark on the row of the last prompt
    PROMPT_ENDED = enum.auto()
    LINE_ENTERED = enum.auto()
    COMMAND_BEGAN = enum.auto()
    COMMAND_ENDED = enum.auto()


# The marks are believed in any phase, since a program can end, or be interrupted, at any moment.
_MARKS = {
    Sign.PROMPT_BEGAN: Phase.PROMPTING,
    Sign.REDRAW_BEGAN: Phase.PROMPTING,
    Sign.PROMPT_ENDED: Phase.READY,
    Sign.COMMAND_BEGAN: Phase.RUNNING,
    Sign.COMMAND_ENDED: Phase.FINISHED,
}
PHASES: dict[Phase, dict[Sign, Phase]] = {
    Phase.STARTING: _MARKS,
    Phase.PROMPTING: _MARKS,
    Phase.READY: _MARKS | {Sign.LINE_ENTERED: Phase.SUBMITTED},
    Phase.SUBMITTED: _MARKS
    | {Sign.REDRAW_BEGAN: Phase.SUBMITTED_REDRAWING, Sign.PROMPT_ENDED: Phase.SUBMITTED},
    Phase.SUBMITTED_REDRAWING: _MARKS | {Sign.PROMPT_ENDED: Phase.SUBMITTED},
    Phase.RUNNING: _MARKS,
    Phase.FINISHED: _MARKS,
}


class Line(enum.Enum):
    EMPTY = enum.auto()
    TOUCHED = enum.auto()  # keys came after the last Enter. Only the screen can tell whether they left text
    TYPED_AHEAD = enum.auto()  # whole lines came while the shell was busy, so it may run them at its prompt


class Edit(enum.Enum):
    KEY = enum.auto()
    ENTER_AT_PROMPT = enum.auto()
    ENTER_ELSEWHERE = enum.auto()
    INTERRUPT = enum.auto()
    SEEN_EMPTY = enum.auto()


_TYPING = {Edit.KEY: Line.TOUCHED, Edit.ENTER_AT_PROMPT: Line.EMPTY, Edit.ENTER_ELSEWHERE: Line.TYPED_AHEAD}
LINES: dict[Line, dict[Edit, Line]] = {
    Line.EMPTY: _TYPING,
    Line.TOUCHED: _TYPING | {Edit.INTERRUPT: Line.EMPTY, Edit.SEEN_EMPTY: Line.EMPTY},
    Line.TYPED_AHEAD: _TYPING,
}
