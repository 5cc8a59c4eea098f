"""Ending on a signal, but only after tidying up."""

import contextlib
import signal
import sys
from collections.abc import Callable, Iterator

from orca_cli import output

_ENDING = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM")
    if hasattr(signal, name)
]


@contextlib.contextmanager
def ending_signals(postpone: Callable[[], object]) -> Iterator[None]:
    """Exit with the signal's status: at once, or when the block ends if `postpone` returns true.

    A second signal is never postponed, because the reader of our output may be stuck.
    """
    status = 0

    def on_signal(number: int, _frame: object) -> None:
        nonlocal status
        is_second, status = bool(status), 128 + number
        if is_second or not postpone():
            sys.exit(status)

    previous = {number: signal.getsignal(number) for number in _ENDING}
    for number, handler in previous.items():
        if not (handler is signal.SIG_IGN and number.name == "SIGHUP"):  # as under `nohup`
            signal.signal(number, on_signal)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if status:
            sys.exit(status)


@contextlib.contextmanager
def whole_writes() -> Iterator[Callable[[bytes], None]]:
    """Give a function that writes output, and that a signal does not cut short."""
    writing = interrupted = False

    def postpone() -> bool:
        nonlocal interrupted
        interrupted = writing
        return writing

    def write(data: bytes) -> None:
        nonlocal writing
        writing = True
        output.write(data)
        writing = False
        if interrupted:
            raise KeyboardInterrupt

    with ending_signals(postpone):
        yield write
