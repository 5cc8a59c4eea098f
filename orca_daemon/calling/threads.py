"""Waiting on threads without going deaf to Ctrl-C.

Python handles a signal on the main thread alone, and only once that thread is awake.
"""

import concurrent.futures
import signal
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_WINDOWS_WAKE_SECONDS = 0.2
_FOR_THE_MAIN_THREAD = "SIGINT SIGTERM SIGHUP SIGQUIT SIGUSR1 SIGUSR2 SIGALRM SIGWINCH"


def start_thread(work: Callable[[], object], name: str | None = None) -> threading.Thread:
    """Start a thread that ends with the process, and that takes none of its signals.

    The kernel gives a signal to any thread that does not block it, most readily in a process that Ctrl-Z
    has stopped. The main thread would then sleep on. A program that the thread starts inherits the block.
    """
    thread = threading.Thread(target=work, name=name, daemon=True)
    if sys.platform == "win32":
        thread.start()
        return thread
    before = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.Signals[s] for s in _FOR_THE_MAIN_THREAD.split()])
        thread.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return thread


def interruptibly(wait: Callable[[], T]) -> T:
    """Call `wait`, which blocks on a lock or a socket. Ctrl-C wakes neither on Windows, so there it runs on
    a thread of its own, and the caller wakes now and then.
    """
    if sys.platform != "win32":
        return wait()
    outcome: concurrent.futures.Future[T] = concurrent.futures.Future()

    def work() -> None:
        try:
            outcome.set_result(wait())
        except BaseException as error:
            outcome.set_exception(error)

    start_thread(work)
    while not outcome.done():
        concurrent.futures.wait([outcome], _WINDOWS_WAKE_SECONDS)
    return outcome.result()
