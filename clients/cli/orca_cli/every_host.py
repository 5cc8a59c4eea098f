"""One call to this machine's daemon and to every saved environment, all at once."""

import queue
import time
from collections.abc import Iterator
from typing import Any

from orca_cli.context import Context
from orca_cli.together import start_each
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.environments import load_environments

_GATHER_SECONDS = 0.25

Answers = dict[str, Any]  # a result or an OrcaError, by environment; "" is this machine


def ask_all(context: Context, method: str, params: dict[str, Any], seconds: float) -> Iterator[Answers]:
    """Yield answers in batches, so that those which come close together can be shown together.

    An environment that has not answered after `seconds` gets an error. This machine's daemon is given as long
    as it takes, since it may have to start first.
    """

    def ask(name: str) -> Any:
        host = Context({}, context.as_json, name)
        if not name:
            host.insist_on_this_machine()
        return host.call(method, params)

    waiting = ["", *load_environments(context.home)]
    deadline = time.monotonic() + seconds
    arrivals = start_each(waiting, ask)
    while waiting:
        batch: Answers = {}
        until = None if "" in waiting else deadline
        while waiting:
            try:
                name, answer = arrivals.get(timeout=until and max(until - time.monotonic(), 0))
            except queue.Empty:
                break
            waiting.remove(name)
            if not batch:
                until = time.monotonic() + _GATHER_SECONDS
            batch[name] = answer
        if not batch:
            late = OrcaError("runtime_unavailable", f"It did not answer within {seconds:g} s.")
            batch, waiting = dict.fromkeys(waiting, late), []
        yield batch
