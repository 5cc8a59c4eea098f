"""Finding and ending every process that a terminal gave rise to (POSIX).

Signals go through `psutil.Process`, which knows a process by its id and its start time, so an id that
has been reused is never signalled.
"""

import asyncio
import contextlib
import os
import signal
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections.abc import Callable, Collection
from dataclasses import dataclass

import psutil

# Each signal, and how long the processes then have to go. Killing is repeated to catch late forks.
_STEPS = ((signal.SIGHUP, 1.0), (signal.SIGTERM, 1.0), *((signal.SIGKILL, 0.5),) * 6)


@dataclass(frozen=True, slots=True)
class Lineage:
    """The signs that a process belongs to a terminal. Its descendants then do too."""

    handle: str  # it has this as ORCA_TERMINAL
    session: int | None = None  # or it is in the shell's session,
    session_until: float = float("inf")  # and started before the shell ended and freed that id
    tty: str | None = None  # or it uses this terminal
    keeper: int | None = None  # and was orphaned to the keeper
    foreign_sessions: Collection[int] = ()  # other terminals', which need no closer look


def _belongs(process: psutil.Process, session: int, lineage: Lineage) -> bool:
    if session == lineage.session and process.create_time() <= lineage.session_until:
        return True
    with contextlib.suppress(psutil.Error, OSError):
        if process.environ().get("ORCA_TERMINAL") == lineage.handle:
            return True
        if lineage.tty and process.ppid() == lineage.keeper:
            return any(os.readlink(f"/proc/{process.pid}/fd/{fd}") == lineage.tty for fd in (2, 1, 0))
    return False


def _find(lineage: Lineage, known: Collection[psutil.Process]) -> set[psutil.Process]:
    found = []
    children: dict[int, list[psutil.Process]] = {}
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            session = os.getsid(pid)
            if pid == os.getpid() or not session or session in lineage.foreign_sessions:
                continue
            process = psutil.Process(pid)
            if process in known or _belongs(process, session, lineage):
                found.append(process)
            else:
                children.setdefault(process.ppid(), []).append(process)
    for process in found:  # the list grows as it is walked
        found += children.pop(process.pid, ())
    return set(filter(_alive, found))


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _signal_all(lineage: Lineage, known: Collection[psutil.Process], number: int) -> set[psutil.Process]:
    signalled = set()
    for process in _find(lineage, known):
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)
            signalled.add(process)
            process.resume()  # a stopped job cannot act on the signal
    return signalled


async def end_tree(lineage: Callable[[], Lineage]) -> None:
    """`lineage` is asked at each step, because the shell's exit changes it."""
    loop = asyncio.get_running_loop()
    processes: set[psutil.Process] = set()
    for number, patience in _STEPS:
        processes = await asyncio.to_thread(_signal_all, lineage(), processes, number)
        if not processes:
            return
        # They are not our children, so there is no portable event for their exit.
        deadline, delay = loop.time() + patience, 0.001
        while any(map(_alive, processes)) and loop.time() < deadline:
            await asyncio.sleep(delay)
            delay = min(delay * 2, 0.05)
