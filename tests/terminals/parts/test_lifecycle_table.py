import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.interface import Exit
from orca_daemon.terminals.lifecycle import TRANSITIONS, Event, Lifecycle, State


def after(*events, ended=None):
    life = Lifecycle("term_1", ended)
    for event in events:
        life.advance(Event[event])
    return life


@pytest.mark.parametrize(
    ("events", "running", "listed", "removal"),
    [
        ("", True, True, None),
        ("EXIT", False, True, None),
        ("CLOSE", True, False, None),
        ("CLOSE EXIT", False, False, None),
        ("CLOSE EXIT CLOSE_DONE", False, False, "closed"),
        ("EXIT CLOSE CLOSE_DONE", False, False, "closed"),
        ("CLOSE CLOSE_FAILED", True, True, None),
        ("CLOSE EXIT CLOSE_FAILED", False, True, None),
        ("EXIT EVICT", False, False, "evicted"),
        ("HAND_OVER", True, True, None),
        ("RESTART", True, True, None),
        ("RESTART RESTART_FAILED", True, True, None),
        ("RESTART EXIT RESTART_FAILED", False, True, None),
        ("RESTART EXIT RESTART_DONE", False, True, None),
        ("EXIT RESTART RESTART_FAILED CLOSE CLOSE_DONE", False, False, "closed"),
    ],
)
def test_what_each_history_leads_to(events, running, listed, removal):
    life = after(*events.split())
    assert (life.running, life.listed, life.removal_reason) == (running, listed, removal)


@pytest.mark.parametrize(
    "events",
    [
        "EVICT",
        "CLOSE CLOSE",
        "CLOSE CLOSE_DONE",
        "EXIT EXIT",
        "HAND_OVER EXIT",
        "RESTART RESTART_DONE",
        "EXIT RESTART RESTART",
        "EXIT RESTART EVICT",
        "CLOSE RESTART",
    ],
)
def test_an_impossible_event_is_an_error(events):
    with pytest.raises(KeyError):
        after(*events.split())


def test_every_state_can_be_reached():
    assert {State.RUNNING} | {state for row in TRANSITIONS.values() for state in row.values()} == set(State)


def test_only_a_running_terminal_takes_input():
    after().require_running()
    for life in (after("CLOSE"), after("HAND_OVER"), after(ended=Exit(0, None))):
        with pytest.raises(OrcaError, match="term_1 has ended"):
            life.require_running()
