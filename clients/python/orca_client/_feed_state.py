"""The life of a feed, which is a terminal's stream or the daemon's events. No I/O.

The rules:
- A feed holds at most one subscription, and a subscription ends with its connection.
- Once a subscription is asked for, the answer is awaited even if the feed is closed meanwhile. Otherwise
  nobody could end it, and a forgotten `lossless` subscription would pause its program for good.
- The consumer is told of each loss and each return, in turn, by a `LinkChanged`. A return that is lost
  again before the consumer hears of it is not mentioned.
- A revoked token ends all attempts.

`TRANSITIONS` holds every step that can happen. Any other is a fault in this package.
"""

from enum import Enum, auto


class State(Enum):
    NEW = auto()  # has never had a subscription
    OPENING = auto()  # has asked for its first one
    LIVE = auto()  # subscribed
    LOST = auto()  # the connection has ended, and the consumer does not know yet
    OFFLINE = auto()  # the consumer knows
    REOPENING = auto()  # has asked for another subscription
    RESUMED = auto()  # subscribed again, and the consumer does not know yet
    REVOKED = auto()  # the daemon no longer accepts the token
    CLOSING = auto()  # closed while it waits for an answer
    CLOSED = auto()


class Event(Enum):
    ASK = auto()  # a request for a subscription leaves
    GRANT = auto()  # the daemon grants it
    FAIL = auto()  # it is refused, or the connection ends first
    DROP = auto()  # the connection of a subscription ends
    REVOKE = auto()  # it ends because the token was revoked
    TELL = auto()  # the consumer is handed a `LinkChanged`
    CLOSE = auto()  # the consumer closes the feed, or takes its last item


TRANSITIONS = {
    State.NEW: {Event.ASK: State.OPENING, Event.CLOSE: State.CLOSED},
    State.OPENING: {Event.GRANT: State.LIVE, Event.FAIL: State.NEW, Event.CLOSE: State.CLOSING},
    State.LIVE: {Event.DROP: State.LOST, Event.REVOKE: State.REVOKED, Event.CLOSE: State.CLOSED},
    State.LOST: {Event.TELL: State.OFFLINE, Event.CLOSE: State.CLOSED},
    State.OFFLINE: {Event.ASK: State.REOPENING, Event.CLOSE: State.CLOSED},
    State.REOPENING: {Event.GRANT: State.RESUMED, Event.FAIL: State.OFFLINE, Event.CLOSE: State.CLOSING},
    State.RESUMED: {
        Event.TELL: State.LIVE,
        Event.DROP: State.OFFLINE,
        Event.REVOKE: State.REVOKED,
        Event.CLOSE: State.CLOSED,
    },
    State.REVOKED: {Event.CLOSE: State.CLOSED},
    State.CLOSING: {Event.GRANT: State.CLOSED, Event.FAIL: State.CLOSED, Event.CLOSE: State.CLOSING},
    # The connection can end between the close and the unsubscribing.
    State.CLOSED: {Event.DROP: State.CLOSED, Event.REVOKE: State.CLOSED, Event.CLOSE: State.CLOSED},
}


def after(state: State, event: Event) -> State:
    if event not in TRANSITIONS[state]:
        raise RuntimeError(f"A feed that is {state.name} cannot {event.name}.")
    return TRANSITIONS[state][event]
