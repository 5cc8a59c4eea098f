"""Reading what another process was started with. Every failure is a `psutil.Error` or an `OSError`."""

from collections.abc import Callable
from typing import TypeVar

import psutil

_T = TypeVar("_T")


def command_line(process: psutil.Process) -> list[str]:
    return _read(process, process.cmdline)


def environment(process: psutil.Process) -> dict[str, str]:
    return _read(process, process.environ)


def _read(process: psutil.Process, read: Callable[[], _T]) -> _T:
    try:
        return read()
    except SystemError:  # psutil on macOS, for some processes that are ending or may not be read
        raise psutil.AccessDenied(process.pid) from None
