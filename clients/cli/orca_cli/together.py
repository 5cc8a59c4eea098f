"""Making several one-shot calls at once."""

import functools
import queue
from collections.abc import Callable, Iterable
from typing import Any

from orca_daemon.calling.threads import start_thread
from orca_daemon.protocol.errors import OrcaError

Arrivals = queue.SimpleQueue[tuple[str, Any]]


def start_each(names: Iterable[str], call: Callable[[str], Any]) -> Arrivals:
    """Each name arrives once, with its result or its `OrcaError`.

    Nobody joins the threads: a blocking call cannot be cancelled, and must not delay the command's exit.
    """
    arrivals = Arrivals()

    def work(name: str) -> None:
        try:
            arrivals.put((name, call(name)))
        except OrcaError as error:
            arrivals.put((name, error))
        except Exception as error:
            arrivals.put((name, OrcaError("internal_error", f"{type(error).__name__}: {error}")))

    for name in names:
        start_thread(functools.partial(work, name))
    return arrivals
