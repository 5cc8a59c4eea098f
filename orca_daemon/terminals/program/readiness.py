"""Whether text can be typed into an agent's prompt box now, and the refusals when it must not be."""

import enum
import time

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.program.opinion import AT_REST, Opinion
from orca_daemon.terminals.program.standing import Standing
from orca_daemon.terminals.program.tracker import Tracker

_ECHO_SECONDS = 0.15  # for the screen to show keys that have just been typed
_NO_RULE_SECONDS = 2.0  # of quiet, before a report is believed whose screen no rule of the profile knows


class Box(enum.Enum):
    NOT_YET = enum.auto()
    EMPTY = enum.auto()
    DRAFT = enum.auto()


def open_dialog(tracker: Tracker) -> Opinion | None:
    """Any source's word is enough here, whatever its rank: a wrong refusal costs less than an approval."""
    tracker.look(thorough=True)
    if not tracker.stay:
        return None
    standing = tracker.stay.standing
    opinions = (standing.winner, standing.screen.latest, tracker.lower_opinions()[0])
    return next((opinion for opinion in opinions if opinion and opinion.state == "blocked"), None)


def refuse_approval(tracker: Tracker) -> OrcaError | None:
    """A permission dialog ignores a paste, and takes the Enter after it for a yes."""
    dialog = open_dialog(tracker)
    if dialog and dialog.reason == "permission":
        return blocked(tracker, "Enter would approve it. Answer it with text or keys, or pass force.")
    return None


def box_state(standing: Standing, *, profiled: bool, last_write: float, last_output: float) -> Box | float:
    """A number says in how many seconds the answer may differ, although nothing happens."""
    screen, now = standing.screen, time.monotonic()
    if standing.state not in AT_REST:
        return Box.NOT_YET
    moment = max(standing.turn_expected_until(), last_write + _ECHO_SECONDS)
    if profiled and screen.latest_state not in AT_REST:
        if screen.latest or screen.rest:  # the rules know the box, so this is something else, like a menu
            return Box.NOT_YET
        moment = max(moment, last_output + _NO_RULE_SECONDS)
    if moment > now:
        return moment - now
    return Box.DRAFT if screen.draft else Box.EMPTY


def blocked(tracker: Tracker, remedy: str) -> OrcaError:
    name = tracker.program.name if tracker.program else "The program"
    message = f"{name} is waiting for an answer to a dialog, so nothing was typed. {remedy}"
    return OrcaError("terminal_busy", message, reason="blocked", program=tracker.program)


def no_program() -> OrcaError:
    message = "A shell would run this text as commands, so nothing was typed. Start the agent first."
    return OrcaError("terminal_busy", message, reason="no_program")


def has_draft(tracker: Tracker) -> OrcaError:
    message = "The prompt box already holds text, so nothing was typed. Submit or delete that with send."
    return OrcaError("terminal_busy", message, reason="draft", program=tracker.program)
