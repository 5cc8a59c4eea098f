"""Holding input back until the shell is ready, and typing its launch exactly once, into that shell alone.

A start-up file may flush early input, ask a question, or hand the terminal to a program such as tmux. So the
launch waits, and looks at who reads the terminal (see `sight`). What it sees becomes an event once it has
lasted long enough to be believed. An event that a state does not list leaves it as it is.

A shell that reads without a word, or of which the system tells nothing, gets the launch blind. Should a
prompt then appear and nothing run, the launch was lost, and it is typed again.
"""

import asyncio
import enum
import math
from typing import Protocol

from orca_daemon.terminals.shell.sight import Sight

FALLBACK_SECONDS = 5.0
_QUIET_PROMPT_SECONDS = 0.7  # after text that looks like a prompt
_MARK_GRACE_SECONDS = 1.0  # for a mark to follow the start of a line editor
_EDITOR_SECONDS = 0.1  # for a line editor that gives no marks to draw its prompt
_QUESTION_SECONDS = 0.2
_PROGRAM_SECONDS = 0.7  # a greeting such as fastfetch takes the terminal for a moment, to query it
_LOST_SECONDS = 1.5  # at a prompt, for a line that was typed to show signs of running
_STUCK_SECONDS = 30.0  # input is never held for longer than this, since a person may have to step in
_ABANDON_SECONDS = 60.0  # nobody expects the launch to run when tmux is left, hours later
_FIRST_LOOK_SECONDS = 0.01
_LONGEST_LOOK_SECONDS = 0.25


class State(enum.Enum):
    WAITING = enum.auto()  # for the first prompt
    ASKING = enum.auto()  # the start-up files wait for an answer
    STUCK = enum.auto()  # they have been busy for very long
    HANDED_OVER = enum.auto()  # they have given the terminal to another program
    ABANDONED = enum.auto()  # that program has kept it, so the launch will never be typed
    TYPED = enum.auto()  # at a prompt. Other input waits until the command has the terminal
    PROMPTED_AGAIN = enum.auto()  # with no command begun: the line was rejected, or the prompt marked twice
    BLIND = enum.auto()  # typed with no prompt seen
    UNMARKED = enum.auto()  # typed at a line editor that gives no marks
    CHECKING = enum.auto()  # a prompt has come since the blind typing
    CLEARING = enum.auto()  # the launch is about to clear the screen, which would wipe the echo of input
    DONE = enum.auto()


class Event(enum.Enum):
    PROMPT = enum.auto()
    LINE_EDITOR = enum.auto()
    NO_SIGN = enum.auto()  # of a prompt, and none of anybody else who would read the launch
    QUESTION = enum.auto()
    ANSWERED = enum.auto()
    PROGRAM = enum.auto()
    COMMAND_BEGAN = enum.auto()
    COMMAND_ENDED = enum.auto()
    CLEARED = enum.auto()
    TIMEOUT = enum.auto()


_SIGHTED = {
    Event.PROMPT: State.TYPED,
    Event.LINE_EDITOR: State.UNMARKED,
    Event.QUESTION: State.ASKING,
    Event.PROGRAM: State.HANDED_OVER,
}
_RAN = {Event.COMMAND_BEGAN: State.CLEARING}
_RAN_BLIND = {Event.COMMAND_BEGAN: State.DONE}  # input has been let through already
TRANSITIONS: dict[State, dict[Event, State]] = {
    State.WAITING: _SIGHTED | {Event.NO_SIGN: State.BLIND, Event.TIMEOUT: State.STUCK},
    State.ASKING: _SIGHTED | {Event.ANSWERED: State.WAITING},
    State.STUCK: _SIGHTED | {Event.NO_SIGN: State.BLIND},
    State.HANDED_OVER: _SIGHTED | {Event.NO_SIGN: State.WAITING, Event.TIMEOUT: State.ABANDONED},
    State.ABANDONED: {Event.PROMPT: State.DONE, Event.LINE_EDITOR: State.DONE},
    State.TYPED: _RAN | {Event.PROMPT: State.PROMPTED_AGAIN, Event.TIMEOUT: State.DONE},
    State.PROMPTED_AGAIN: _RAN | {Event.TIMEOUT: State.DONE},
    State.BLIND: _RAN_BLIND | {Event.PROMPT: State.CHECKING, Event.LINE_EDITOR: State.UNMARKED},
    State.UNMARKED: _RAN_BLIND | {Event.PROMPT: State.CHECKING},
    State.CHECKING: _RAN | {Event.COMMAND_ENDED: State.DONE, Event.TIMEOUT: State.TYPED},
    State.CLEARING: dict.fromkeys([Event.CLEARED, Event.COMMAND_ENDED, Event.TIMEOUT], State.DONE),
    State.DONE: {},
}
OBSTRUCTED = (State.ASKING, State.STUCK, State.HANDED_OVER, State.ABANDONED)
_UNTYPED = (State.WAITING, *OBSTRUCTED)
_TYPING = (State.TYPED, State.BLIND, State.UNMARKED)  # the launch is typed on the way into these
_HOLDING = (State.WAITING, State.TYPED, State.PROMPTED_AGAIN, State.CHECKING, State.CLEARING)
_PATIENCE = {
    State.WAITING: _STUCK_SECONDS,
    State.HANDED_OVER: _ABANDON_SECONDS,
    State.TYPED: FALLBACK_SECONDS,
    State.PROMPTED_AGAIN: _LOST_SECONDS,
    State.CHECKING: _LOST_SECONDS,
    State.CLEARING: _LOST_SECONDS,  # the machine may have no `clear`
}


class Target(Protocol):
    """The shell that the launch is meant for."""

    def look(self, *, marked: bool) -> Sight:
        """`marked` says that the last mark was the end of a prompt."""

    def type_launch(self) -> None: ...

    def entered(self, state: State, *, hold_input: bool, seen_for: float) -> None:
        """`seen_for` is for how many seconds the sight that led to this state has been on the screen."""

    def has_cleared(self) -> bool:
        """Whether the output has erased the screen since the launch was typed."""

    def has_unread_input(self) -> bool: ...

    def in_foreground(self) -> bool: ...

    def was_replaced(self) -> bool:
        """Whether a start-up file has used `exec`."""


class Launch:
    def __init__(
        self, target: Target, *, has_command: bool, clears: bool, prompt_marks: bool, command_marks: bool
    ) -> None:
        self.state = State.WAITING
        self._target = target
        self._has_command = has_command
        self._clears = clears
        self._prompt_marks = prompt_marks
        self._command_marks = command_marks
        self._loop = asyncio.get_running_loop()
        self._began = self._active_at = self._loop.time()  # `_active_at` is of the last output or answer
        self._marked = False
        self._sight: Sight | None = None
        self._sighted_at = self._began  # when it was first seen
        self._timeout: asyncio.TimerHandle | None = None
        self._next_look: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self._enter(State.WAITING)

    def stop(self) -> None:
        self.state = State.DONE
        self._set_timeout(None)
        self._look_in(None)

    @property
    def age(self) -> float:
        return self._loop.time() - self._began

    @property
    def marks_missing(self) -> bool:
        """The first prompt mark is not coming, as when a start-up file has replaced the shell."""
        if self.state is State.BLIND:
            return self._target.was_replaced() or self.age > _STUCK_SECONDS
        return self.state is State.UNMARKED

    def expect_no_marks(self) -> None:
        self._prompt_marks = self._command_marks = False

    def on_mark(self, kind: str) -> None:
        if self.state in _UNTYPED and self._has_command:
            # Acted on by the next look: marks that are already on their way must not pass for the launch's.
            self._marked, self._sight = kind == "B", None
        elif kind == "B" or (kind == "C" and self.state in _UNTYPED):
            self._advance(Event.PROMPT)
        elif kind == "C":
            self._advance(Event.COMMAND_BEGAN)
        elif kind == "D" or not self._command_marks:  # with no D marks, the next prompt is the only sign
            self._advance(Event.COMMAND_ENDED)

    def on_output(self, *, line_editor: bool) -> None:
        self._active_at = self._loop.time()
        if self.state is State.CLEARING:
            if self._target.has_cleared():
                self._advance(Event.CLEARED)
        elif self.state not in _UNTYPED:
            if line_editor:
                self._advance(Event.LINE_EDITOR)
        elif self._marked and self._sight is None:
            self._look()
        elif not self._next_look:
            self._look_in(_LONGEST_LOOK_SECONDS)

    def on_answer(self) -> None:
        """Enter was pressed."""
        if self.state is State.ASKING:
            self._active_at, self._sight = self._loop.time(), None
            self._advance(Event.ANSWERED)

    def _look(self) -> None:
        now, sight = self._loop.time(), self._target.look(marked=self._marked)
        if sight is not self._sight:
            self._sight, self._sighted_at = sight, now
        event, due = self._meaning(sight)
        # No event tells that a process has begun to read, so we ask while input is held, and after output.
        pause = min(max((now - self._active_at) / 2, _FIRST_LOOK_SECONDS), _LONGEST_LOOK_SECONDS)
        if self.state is State.WAITING:
            self._look_in(min(pause, due - now) if due > now else pause)
        elif now < due < math.inf or now < self._active_at + FALLBACK_SECONDS:
            self._look_in(_LONGEST_LOOK_SECONDS)
        else:
            self._look_in(None)
        if due <= now:
            self._advance(event)

    def _meaning(self, sight: Sight) -> tuple[Event, float]:
        """The event that the sight amounts to, and the moment from which it does."""
        since, fallback = self._sighted_at, self._began + FALLBACK_SECONDS
        match sight:
            case Sight.PROMPT:
                return Event.PROMPT, since
            case Sight.LINE_EDITOR:
                grace = _MARK_GRACE_SECONDS if self._prompt_marks else _EDITOR_SECONDS
                return Event.LINE_EDITOR, since + grace
            case Sight.QUESTION:
                return Event.QUESTION, since + _QUESTION_SECONDS
            case Sight.PROGRAM:
                return Event.PROGRAM, since + _PROGRAM_SECONDS
            case Sight.BUSY if self.state is State.ASKING:  # the question has passed, as `read -t` does
                return Event.ANSWERED, since + _QUESTION_SECONDS
            case Sight.BUSY if self._has_command or self.state is not State.WAITING:
                return Event.NO_SIGN, math.inf
            case Sight.UNFINISHED_LINE if self._marked or not (self._prompt_marks and self._has_command):
                quiet = max(since, self._active_at) + _QUIET_PROMPT_SECONDS
                return Event.PROMPT if self._marked else Event.NO_SIGN, min(quiet, max(fallback, since))
        return Event.NO_SIGN, max(fallback, since + _QUIET_PROMPT_SECONDS)

    def _time_out(self) -> None:
        slow = self.state in (State.TYPED, State.PROMPTED_AGAIN) and self._target.has_unread_input()
        if slow and self._target.in_foreground() and self._loop.time() < self._active_at + _STUCK_SECONDS:
            self._set_timeout(_LOST_SECONDS)
        else:
            self._advance(Event.TIMEOUT)

    def _advance(self, event: Event) -> None:
        state = TRANSITIONS[self.state].get(event)
        if state is None or state is self.state:
            return
        if self.state is State.CHECKING and (not self._target.in_foreground() or self._target.was_replaced()):
            state = State.DONE  # something is running after all, and must not be typed into
        if state in _TYPING and self.state not in _TYPING:
            self._target.type_launch()
            if not self._can_learn_more(state):  # no mark will tell when the command begins
                state = State.CLEARING
        self._enter(state if self._can_learn_more(state) else State.DONE)

    def _can_learn_more(self, state: State) -> bool:
        """Whether what that state waits for can come, from this shell and this launch."""
        match state:
            case State.TYPED:
                return self._has_command and self._command_marks
            case State.BLIND | State.UNMARKED:
                return self._prompt_marks
            case State.CHECKING:
                return self._has_command
            case State.CLEARING:
                return self._clears
        return True

    def _enter(self, state: State) -> None:
        self.state = state
        self._set_timeout(_PATIENCE.get(state))
        if state not in OBSTRUCTED:
            self._look_in(_EDITOR_SECONDS if state is State.WAITING else None)
        # A question counts from its text, which can come before or after the look that finds its reader.
        has_text = state is State.ASKING and self._active_at > self._began
        seen_for = self._loop.time() - (self._active_at if has_text else self._sighted_at)
        self._target.entered(state, hold_input=state in _HOLDING, seen_for=seen_for)

    def _set_timeout(self, seconds: float | None) -> None:
        if self._timeout:
            self._timeout.cancel()
        self._timeout = None if seconds is None else self._loop.call_later(seconds, self._time_out)

    def _look_in(self, seconds: float | None) -> None:
        if self._next_look:
            self._next_look.cancel()
        self._next_look = None if seconds is None else self._loop.call_later(seconds, self._look)
