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

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import psutil

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.descriptors import Reserve, exhaustion_error, is_exhaustion

# Each signal, and how long the processes then have to go. Killing is repeated to catch late forks.
_STEPS = ((signal.SIGHUP, 1.0), (signal.SIGTERM, 1.0), *((signal.SIGKILL, 0.5),) * 6)


@dataclass(frozen=True, slots=True)
class Lineage:
    """Three signs that a process belongs to a terminal. One is enough, and its descendants belong too."""

    # It has this handle in ORCA_TERMINAL.
    handle: str
    # It is in the shell's session. Once the shell has ended its id may be reused, so a process that started
    # after `session_until` does not count.
    session: int | None = None
    session_until: float = float("inf")
    # It is an orphan, which is to say a child of the shell's `parent`, and has `tty` as a standard stream.
    tty: str | None = None
    parent: int | None = None


@dataclass(slots=True, eq=False)
class _Order:
    """One signal for all the processes of one terminal."""

    lineage: Lineage
    signal: int
    processes: list[psutil.Process]  # going in, those that got the previous signal; coming out, this one
    failure: OSError | None = None


@contextlib.contextmanager
def _unless_out_of_reach() -> Iterator[None]:
    """Skip a process that has gone or is another user's, but never one that we only failed to look at."""
    try:
        yield
    except (psutil.Error, OSError) as error:
        if is_exhaustion(error):
            raise


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _carry_out(orders: Sequence[_Order], live_sessions: Collection[int]) -> None:
    by_process = {process: order for order in orders for process in order.processes}
    by_session = {order.lineage.session: order for order in orders}
    by_handle = {order.lineage.handle: order for order in orders}
    by_tty = {(order.lineage.parent, order.lineage.tty): order for order in orders}
    parents = {order.lineage.parent for order in orders}

    def owner(process: psutil.Process, session: int) -> _Order | None:
        order = by_session.get(session)
        if order and process.create_time() <= order.lineage.session_until:
            return order
        order = by_process.get(process)
        with _unless_out_of_reach():
            order = order or by_handle.get(process.environ().get("ORCA_TERMINAL", ""))
            for fd in (2, 1, 0) if process.ppid() in parents else ():
                order = order or by_tty.get((process.ppid(), os.readlink(f"/proc/{process.pid}/fd/{fd}")))
        return order

    found: list[tuple[psutil.Process, _Order]] = []
    children: dict[int, list[psutil.Process]] = {}
    for pid in psutil.pids():
        with _unless_out_of_reach():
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
            if is_alive(process):
                process.send_signal(order.signal)
                order.processes.append(process)
                process.resume()  # a stopped job cannot act on the signal


class Reaper:
    """Terminals that close together share each look through the system's processes."""

    def __init__(self, live_sessions: Callable[[], Collection[int]], reserve: Reserve) -> None:
        self._live_sessions = live_sessions
        self._reserve = reserve
        self._waiting: list[_Order] = []
        self._turn = asyncio.Lock()

    async def end(self, lineage: Callable[[], Lineage]) -> None:
        """`lineage` is asked at each step, because the shell's exit changes it."""
        try:
            # Looking at a process takes a descriptor, and closing is how a user gets descriptors back.
            with self._reserve.lent():
                await self._escalate(lineage)
        except OSError as error:
            cause = exhaustion_error() if is_exhaustion(error) else OrcaError("internal_error", f"{error}.")
            message = f"Could not end the processes of {lineage().handle}. {cause.message}"
            raise OrcaError(cause.code, message) from error

    async def _escalate(self, lineage: Callable[[], Lineage]) -> None:
        loop = asyncio.get_running_loop()
        processes: list[psutil.Process] = []
        for number, patience in _STEPS:
            earlier, processes = processes, await self._signal(_Order(lineage(), number, processes))
            if not processes:
                return
            # They are not our children, so there is no portable event for their exit.
            deadline, delay = loop.time() + patience, 0.001
            while any(map(is_alive, processes)) and loop.time() < deadline:
                await asyncio.sleep(delay)
                delay = min(delay * 2, 0.05)
        # One that has had SIGKILL and is stuck in the kernel will end. New ones each time are another matter.
        if not set(processes) <= set(earlier):
            raise OrcaError(
                "terminal_busy", f"{lineage().handle} starts processes faster than they end. Close it again."
            )

    async def _signal(self, order: _Order) -> list[psutil.Process]:
        """Whoever gets the turn first carries out the orders of all who are waiting for it."""
        batch = self._waiting
        batch.append(order)
        async with self._turn:
            if batch is self._waiting:
                self._waiting = []
                try:
                    await asyncio.to_thread(_carry_out, batch, self._live_sessions())
                except OSError as error:
                    for failed in batch:
                        failed.failure = error
        if order.failure:
            raise order.failure
        return order.processes
