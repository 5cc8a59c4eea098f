"""Holding input back until the shell is ready, and typing its launch command exactly once.

An rc file may read or flush whatever is typed early, so the command waits for the first prompt. If no prompt
mark comes in time, it is typed blind. Should a prompt then appear and nothing run, the command was lost, and
it is typed again. An event that a state does not list leaves it as it is.
"""

import asyncio
import enum
import time
from typing import Protocol

FALLBACK_SECONDS = 5.0
_QUIET_PROMPT_SECONDS = 0.7  # after text that looks like a prompt
_MARK_GRACE_SECONDS = 1.0  # for a mark to follow the start of a line editor
_EDITOR_SECONDS = 0.1  # for a line editor that gives no marks to draw its prompt
_LOST_SECONDS = 1.5  # at a prompt, for text typed blind to show signs of running
_NO_MARKS_SECONDS = 30.0


class State(enum.Enum):
    WAITING = enum.auto()  # for the first prompt
    EDITOR_UP = enum.auto()  # a line editor has started, and its mark has not come yet
    TYPED = enum.auto()  # at a prompt. Other input waits until the command has the terminal
    BLIND = enum.auto()  # typed with no prompt seen
    UNMARKED = enum.auto()  # typed blind, and a line editor runs that gives no marks
    CHECKING = enum.auto()  # a prompt has come since the blind typing
    DONE = enum.auto()


class Event(enum.Enum):
    PROMPT = enum.auto()
    LINE_EDITOR = enum.auto()
    COMMAND_BEGAN = enum.auto()
    COMMAND_ENDED = enum.auto()
    TIMEOUT = enum.auto()


_RAN = {Event.COMMAND_BEGAN: State.DONE, Event.COMMAND_ENDED: State.DONE}
_AFTER_BLIND = {Event.PROMPT: State.CHECKING, Event.COMMAND_BEGAN: State.DONE}
TRANSITIONS: dict[State, dict[Event, State]] = {
    State.WAITING: {
        Event.PROMPT: State.TYPED,
        Event.LINE_EDITOR: State.EDITOR_UP,
        Event.TIMEOUT: State.BLIND,
    },
    State.EDITOR_UP: {Event.PROMPT: State.TYPED, Event.TIMEOUT: State.UNMARKED},
    State.TYPED: _RAN | {Event.TIMEOUT: State.DONE},
    State.BLIND: _AFTER_BLIND | {Event.LINE_EDITOR: State.UNMARKED},
    State.UNMARKED: _AFTER_BLIND,
    State.CHECKING: _RAN | {Event.TIMEOUT: State.TYPED},
    State.DONE: {},
}
_TYPED_STATES = (State.TYPED, State.BLIND, State.UNMARKED)  # the command is typed on the way into these


class Target(Protocol):
    """The shell that the command is meant for."""

    def type_launch(self) -> None: ...

    def hold_input(self, held: bool) -> None: ...

    def in_foreground(self) -> bool: ...

    def was_replaced(self) -> bool:
        """Whether an rc file has used `exec`."""


class Launch:
    def __init__(self, target: Target, *, has_command: bool, prompt_marks: bool, command_marks: bool) -> None:
        self.state = State.WAITING
        self._target = target
        self._has_command = has_command
        self._prompt_marks = prompt_marks
        self._command_marks = command_marks
        self._began = time.monotonic()
        self._timer: asyncio.TimerHandle | None = None
        self._enter(State.WAITING)

    @property
    def marks_missing(self) -> bool:
        """The first prompt mark is not coming, as when an rc file has replaced the shell."""
        if self.state is State.BLIND:
            return self._target.was_replaced() or time.monotonic() - self._began > _NO_MARKS_SECONDS
        return self.state is State.UNMARKED

    def on_mark(self, kind: str) -> None:
        if kind == "B":
            self._advance(Event.PROMPT)
        elif kind == "C":
            self._advance(Event.COMMAND_BEGAN)
        elif kind == "D" or not self._command_marks:  # with no D marks, the next prompt is the only sign
            self._advance(Event.COMMAND_ENDED)

    def on_output(self, *, line_editor: bool, mid_line: bool) -> None:
        """With no mark to wait for, a line that stays unfinished for a moment is taken for the prompt."""
        if line_editor:
            self._advance(Event.LINE_EDITOR)
        elif self.state is State.WAITING and not (self._prompt_marks and self._has_command):
            left = self._began + FALLBACK_SECONDS - time.monotonic()
            self._set_timer(min(left, _QUIET_PROMPT_SECONDS) if mid_line else left)

    def stop(self) -> None:
        self._enter(State.DONE)

    def _advance(self, event: Event) -> None:
        if not (state := TRANSITIONS[self.state].get(event)):
            return
        if self.state is State.CHECKING and (not self._target.in_foreground() or self._target.was_replaced()):
            state = State.DONE  # something is running after all, and must not be typed into
        if state in _TYPED_STATES and self.state not in _TYPED_STATES:
            self._target.type_launch()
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
        return True

    def _enter(self, state: State) -> None:
        self.state = state
        patience = {
            State.WAITING: FALLBACK_SECONDS,
            State.EDITOR_UP: _MARK_GRACE_SECONDS if self._prompt_marks else _EDITOR_SECONDS,
            State.TYPED: FALLBACK_SECONDS,
            State.CHECKING: _LOST_SECONDS,
        }.get(state)
        self._set_timer(patience)
        self._target.hold_input(patience is not None)  # input is never held without a time limit

    def _set_timer(self, seconds: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        loop = asyncio.get_running_loop()
        self._timer = (
            None if seconds is None else loop.call_later(max(seconds, 0), self._advance, Event.TIMEOUT)
        )
