"""Telling that the foreground program has ended, and the shell has the terminal again."""

import time
from typing import NamedTuple

from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.program.tracker import Tracker
from orca_daemon.terminals.shell.shell import Shell
from orca_daemon.terminals.shell.states import Phase

_UNMARKED_SECONDS = 0.5  # for this long, the shell may be about to start a command, or to give a status


class Ended(NamedTuple):
    status: int | None


def program_end(tracker: Tracker, shell: Shell, output: Output, since: int | None) -> Ended | float | None:
    """A number says in how many seconds to ask again, and None to ask at the next change."""
    if not tracker.stay:
        tracker.look()  # one may have started since the last look
    prompt = shell.prompt
    if tracker.stay or shell.input_pending:
        return None
    if shell.at_prompt():
        offset, moment, status = prompt.prompt_end, prompt.settled_at, prompt.status
    elif prompt.phase in (Phase.STARTING, Phase.RUNNING) or not shell.in_foreground():
        offset, status = output.ring.end, None
        moment = max(output.last_time, shell.last_write, tracker.left_at) + _UNMARKED_SECONDS
    else:
        return None
    if since is not None and offset <= since:
        return None
    left = moment - time.monotonic()
    return left if left > 0 else Ended(status)
