"""A POSIX terminal's modes, keys and resizes."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator

assert sys.platform != "win32"

import termios  # noqa: E402
import tty  # noqa: E402

escapes_enabled = contextlib.nullcontext


@contextlib.contextmanager
def raw_mode() -> Iterator[None]:
    saved = termios.tcgetattr(0)
    try:
        tty.setraw(0, termios.TCSADRAIN)
        yield
    finally:
        # Flushed, or a mouse report still on its way would be typed into the caller's shell.
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSAFLUSH, saved)


def read_keys() -> bytes:
    """Block for input; b"" when the terminal is gone."""
    try:
        return os.read(0, 65536)
    except OSError:
        return b""


@contextlib.contextmanager
def resizes(on_resize: Callable[[], object]) -> Iterator[None]:
    previous = signal.signal(signal.SIGWINCH, lambda *_: on_resize())
    try:
        yield
    finally:
        signal.signal(signal.SIGWINCH, previous)
