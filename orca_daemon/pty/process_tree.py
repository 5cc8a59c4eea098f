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

from collections.abc import Callable, Collection, Sequence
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


@dataclass(slots=True, eq=False)
class _Order:
    lineage: Lineage
    signal: int
    processes: list[psutil.Process]  # those known from the last step, and then those signalled


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _carry_out(orders: Sequence[_Order], live_sessions: Collection[int]) -> None:
    by_process = {process: order for order in orders for process in order.processes}
    by_session = {order.lineage.session: order for order in orders}
    by_handle = {order.lineage.handle: order for order in orders}
    by_tty = {(order.lineage.keeper, order.lineage.tty): order for order in orders}
    keepers = {order.lineage.keeper for order in orders}

    def owner(process: psutil.Process, session: int) -> _Order | None:
        order = by_session.get(session)
        if order and process.create_time() <= order.lineage.session_until:
            return order
        order = by_process.get(process)
        with contextlib.suppress(psutil.Error, OSError):
            order = order or by_handle.get(process.environ().get("ORCA_TERMINAL", ""))
            for fd in (2, 1, 0) if process.ppid() in keepers else ():
                order = order or by_tty.get((process.ppid(), os.readlink(f"/proc/{process.pid}/fd/{fd}")))
        return order

    found: list[tuple[psutil.Process, _Order]] = []
    children: dict[int, list[psutil.Process]] = {}
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            session = os.getsid(pid)
            # Kernel threads and other terminals' sessions need no closer look.
            if pid != os.getpid() and session and (session in by_session or session not in live_sessions):
                process = psutil.Process(pid)
                if order := owner(process, session):
                    found.append((process, order))
                else:
                    children.setdefault(process.ppid(), []).append(process)

    for order in orders:
        order.processes = []
    for process, order in found:  # the list grows as it is walked
        found += [(child, order) for child in children.pop(process.pid, ())]
        with contextlib.suppress(psutil.Error):
            if _alive(process):
                process.send_signal(order.signal)
                order.processes.append(process)
                process.resume()  # a stopped job cannot act on the signal


class Reaper:
    """Terminals that close together share each look through the system's processes."""

    def __init__(self, live_sessions: Callable[[], Collection[int]]) -> None:
        self._live_sessions = live_sessions
        self._waiting: list[_Order] = []
        self._turn = asyncio.Lock()

    async def end(self, lineage: Callable[[], Lineage]) -> None:
        """`lineage` is asked at each step, because the shell's exit changes it."""
        loop = asyncio.get_running_loop()
        processes: list[psutil.Process] = []
        for number, patience in _STEPS:
            processes = await self._signal(_Order(lineage(), number, processes))
            if not processes:
                return
            # They are not our children, so there is no portable event for their exit.
            deadline, delay = loop.time() + patience, 0.001
            while any(map(_alive, processes)) and loop.time() < deadline:
                await asyncio.sleep(delay)
                delay = min(delay * 2, 0.05)

    async def _signal(self, order: _Order) -> list[psutil.Process]:
        batch = self._waiting
        batch.append(order)
        async with self._turn:
            if batch is self._waiting:  # nobody has taken it along yet
                self._waiting = []
                await asyncio.to_thread(_carry_out, batch, self._live_sessions())
        return order.processes
