"""The life of a terminal, as named states and one table of transitions.

A terminal outlives its program: once that has ended, the terminal stays listed and readable until a caller
closes it or the pool evicts it. Closing ends processes, which takes time and can fail. The terminal is off
the list meanwhile, and comes back if its processes could not be ended.

A restart can fail too, and then the terminal is as it was. If it succeeds, this life is over, and a new one
begins under the same handle.
"""

import enum

from orca_daemon.concurrency import Changes
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Exit


class State(enum.Enum):
    RUNNING = enum.auto()
    ENDED = enum.auto()  # the program has exited, or was lost
    CLOSING = enum.auto()  # its program is being ended
    CLEARING = enum.auto()  # its program is gone, and the jobs that it left are being ended
    CLOSED = enum.auto()
    EVICTED = enum.auto()
    STOPPING = enum.auto()  # its program is being ended, for a restart
    RESTARTING = enum.auto()  # its program is gone, and the next is being started
    REPLACED = enum.auto()  # the next has started
    HANDED_OVER = enum.auto()  # left running for the next daemon


class Event(enum.Enum):
    EXIT = enum.auto()
    CLOSE = enum.auto()
    CLOSE_FAILED = enum.auto()
    CLOSE_DONE = enum.auto()
    EVICT = enum.auto()
    RESTART = enum.auto()
    RESTART_FAILED = enum.auto()
    RESTART_DONE = enum.auto()
    HAND_OVER = enum.auto()


TRANSITIONS: dict[State, dict[Event, State]] = {
    State.RUNNING: {
        Event.EXIT: State.ENDED,
        Event.CLOSE: State.CLOSING,
        Event.RESTART: State.STOPPING,
        Event.HAND_OVER: State.HANDED_OVER,
    },
    State.ENDED: {Event.CLOSE: State.CLEARING, Event.RESTART: State.RESTARTING, Event.EVICT: State.EVICTED},
    State.CLOSING: {Event.EXIT: State.CLEARING, Event.CLOSE_FAILED: State.RUNNING},
    State.CLEARING: {Event.CLOSE_DONE: State.CLOSED, Event.CLOSE_FAILED: State.ENDED},
    State.STOPPING: {Event.EXIT: State.RESTARTING, Event.RESTART_FAILED: State.RUNNING},
    State.RESTARTING: {Event.RESTART_DONE: State.REPLACED, Event.RESTART_FAILED: State.ENDED},
    State.REPLACED: {},
    State.CLOSED: {},
    State.EVICTED: {},
    State.HANDED_OVER: {},
}

_WITH_PROGRAM = (State.RUNNING, State.CLOSING, State.STOPPING, State.HANDED_OVER)
_REMOVAL_REASONS = {State.CLOSED: "closed", State.EVICTED: "evicted"}


class Lifecycle:
    def __init__(self, handle: str, ended: Exit | None) -> None:
        """`ended` is for a terminal whose program ended under an earlier daemon."""
        self.state = State.ENDED if ended else State.RUNNING
        self.exit = ended or Exit(None, None)
        self.changes = Changes()
        self._handle = handle

    def advance(self, event: Event) -> None:
        """Raises KeyError for an event that cannot happen in the present state."""
        self.state = TRANSITIONS[self.state][event]
        self.changes.announce()

    @property
    def running(self) -> bool:
        """Whether more output may come."""
        return self.state in _WITH_PROGRAM

    @property
    def listed(self) -> bool:
        """Whether its handle is on the list."""
        return not self.being_closed and self.state not in _REMOVAL_REASONS

    @property
    def ends_streams(self) -> bool:
        """Whether subscribers are to hear of the exit. In a restart they hear once they could follow on."""
        return self.state in (State.ENDED, State.REPLACED)

    @property
    def being_closed(self) -> bool:
        return self.state in (State.CLOSING, State.CLEARING)

    @property
    def removal_reason(self) -> str | None:
        return _REMOVAL_REASONS.get(self.state)

    def refuse_if_handed_over(self) -> None:
        """For a call that has typed something, and whose result only the next daemon will see."""
        if self.state is State.HANDED_OVER:
            raise OrcaError("outcome_unknown", "The daemon is stopping. Repeat the call once it has started.")

    def require_running(self) -> None:
        if self.state in (State.STOPPING, State.RESTARTING, State.REPLACED):
            raise OrcaError(
                "terminal_exited", f"The program in {self._handle} is being restarted.", reason="restarting"
            )
        if self.state is not State.RUNNING:
            raise OrcaError(
                "terminal_exited",
                f"The program in {self._handle} has ended. Read, restart or close the terminal.",
            )
