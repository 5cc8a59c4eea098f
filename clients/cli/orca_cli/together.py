"""Making several one-shot calls at once."""

import queue
import threading
from collections.abc import Callable, Iterable
from typing import Any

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
        threading.Thread(target=work, args=(name,), daemon=True).start()
    return arrivals
