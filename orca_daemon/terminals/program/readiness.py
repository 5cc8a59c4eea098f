"""Whether text can be typed into an agent's prompt box now, and the refusals when it must not be."""

import enum
import time

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import Program
from orca_daemon.terminals.program.opinion import AT_REST, Opinion
from orca_daemon.terminals.program.tracker import Tracker
from orca_daemon.terminals.shell.shell import Shell

_ECHO_SECONDS = 0.15  # for the screen to show keys that have just been typed
_STALLED_ECHO_SECONDS = 3.0  # the same, while the program has not read them or has drawn nothing since
_NO_RULE_SECONDS = 2.0  # of quiet, before a report is believed whose screen no rule of the profile knows
_LONGEST_PAUSE_SECONDS = 1.0  # between looks at whether the program reads, of which no event tells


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
        return blocked(tracker, dialog, "Enter would approve it. Answer it with text or keys, or pass force.")
    return None


def box_state(tracker: Tracker, shell: Shell, last_output: float) -> Box | float:
    """A number says in how many seconds the answer may differ, although nothing happens."""
    assert tracker.stay
    standing, profiled, now = tracker.stay.standing, tracker.stay.profile, time.monotonic()
    screen = standing.screen
    if standing.state not in AT_REST:
        return Box.NOT_YET
    stalled = standing.typed_into_box and shell.has_unshown_input()
    echoed_at = shell.last_write + (_STALLED_ECHO_SECONDS if stalled else _ECHO_SECONDS)
    moment = max(standing.turn_expected_until(), echoed_at)
    if profiled and screen.latest_state not in AT_REST:
        if screen.latest or screen.rest:  # the rules know the box, so this is something else, like a menu
            return Box.NOT_YET
        moment = max(moment, last_output + _NO_RULE_SECONDS)
    if moment > now:
        return moment - now
    if screen.latest:
        return Box.DRAFT if screen.draft else Box.EMPTY
    # With no box to be seen, a `done` may be the last word of a script that reads nothing.
    if not tracker.is_reading():
        return min(max((now - last_output) / 4, _ECHO_SECONDS / 4), _LONGEST_PAUSE_SECONDS)
    return Box.DRAFT if standing.is_prompt is not None and shell.draft.strip() else Box.EMPTY


def blocked(tracker: Tracker, dialog: Opinion, remedy: str) -> OrcaError:
    program = tracker.program
    assert program
    if program.state != "blocked":  # the refusal rests on a source of lower rank, so it describes that
        program = Program(
            program.name, "blocked", dialog.reason, dialog.message, dialog.source, program.since
        )
    question = f" ({program.message})" if program.message else ""
    message = f"{program.name} is waiting for an answer to a dialog{question}, so nothing was typed. {remedy}"
    return OrcaError("terminal_busy", message, reason="blocked", program=program)


def no_program() -> OrcaError:
    message = "A shell would run this text as commands, so nothing was typed. Start the agent first."
    return OrcaError("terminal_busy", message, reason="no_program")


def has_draft(tracker: Tracker) -> OrcaError:
    message = "The prompt box already holds text, so nothing was typed. Submit or delete that with send."
    return OrcaError("terminal_busy", message, reason="draft", program=tracker.program)
