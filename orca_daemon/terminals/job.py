"""The processes of a foreground job, as the system describes them."""

import contextlib
import os
import sys
from typing import NamedTuple

import psutil

from orca_daemon.protocol.local.processes import command_line

POLLS = ("poll", "select", "futex")

_MAX_MEMBERS = 16  # an agent is near the top of its job, and a build may have hundreds of processes
_MAX_THREADS = 64


class Member(NamedTuple):
    pid: int
    argv: list[str]


def members(job: int) -> list[Member]:
    """The leader first, and parents before their children."""
    found, waiting = [], [job]
    for pid in waiting:
        with contextlib.suppress(psutil.Error, OSError):
            if sys.platform != "win32" and os.getpgid(pid) != job and pid != job:
                continue
            process = psutil.Process(pid)
            found.append(Member(pid, _argv(process)))
            waiting += _children(process)[: _MAX_MEMBERS - len(waiting)]
    return found


def has_written(job: int) -> bool:
    """False if the job cannot be the source of any output, as with `sleep`. Only Linux tells."""
    if sys.platform == "linux":
        with contextlib.suppress(psutil.Error):
            return any(psutil.Process(member.pid).io_counters().write_chars for member in members(job))
    return True


def may_be_polling(job: int) -> bool:
    """False if no process of the job waits in `select` or the like, as for input. Only Linux tells."""
    if sys.platform != "linux":
        return True
    for member in members(job):
        with contextlib.suppress(OSError, psutil.Error):
            if may_sleep_in(member.pid, POLLS):
                return True
    return False


def is_at_rest(pid: int) -> bool:
    """False while the process's main thread computes, or is held up. Only Linux tells."""
    if sys.platform == "linux":
        with contextlib.suppress(psutil.Error):
            return psutil.Process(pid).status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
    return True


def may_sleep_in(pid: int, functions: tuple[str, ...]) -> bool:
    """On Linux: whether the kernel function that the process sleeps in may have one of these in its name."""
    if place := _sleeping_place(pid):
        return any(word in place for word in functions)
    # It may have been running a moment ago, so being asleep now counts only if the place is never shown.
    return _is_hidden(pid) and psutil.Process(pid).status() == psutil.STATUS_SLEEPING


def _sleeping_place(thread: int | str) -> str | None:
    """None if it runs, or if the place is hidden."""
    with open(f"/proc/{thread}/wchan") as file:
        place = file.read()
    return None if place == "0" else place


def _is_hidden(pid: int) -> bool:
    try:
        os.readlink(f"/proc/{pid}/exe")  # takes the same permission as its wchan
    except PermissionError:
        return True
    for thread in os.listdir("/proc/self/task"):  # some kernels show no place, even of our own idle threads
        with contextlib.suppress(OSError):
            if _sleeping_place(thread):
                return False
    return True


def is_alive(job: int) -> bool:
    if sys.platform == "win32":
        return psutil.pid_exists(job)
    try:
        os.killpg(job, 0)
    except PermissionError:  # it is another user's
        pass
    except OSError:
        return False
    return True


def _argv(process: psutil.Process) -> list[str]:
    with contextlib.suppress(psutil.AccessDenied, psutil.ZombieProcess):
        if argv := command_line(process):
            return argv
    return [process.name()]


def _children(process: psutil.Process) -> list[int]:
    if sys.platform == "linux":  # psutil would read the record of every process on the machine
        found = []
        for thread in os.listdir(folder := f"/proc/{process.pid}/task")[:_MAX_THREADS]:
            with contextlib.suppress(OSError), open(f"{folder}/{thread}/children", "rb", buffering=0) as file:
                found += [int(pid) for pid in file.read().split()]
        return found
    return [child.pid for child in process.children()]
