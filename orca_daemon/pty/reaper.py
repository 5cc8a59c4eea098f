"""Ending a terminal's processes, politely and then by force (POSIX)."""

import asyncio
import contextlib
import signal
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import psutil

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.descriptors import Reserve, exhaustion_error, is_exhaustion
from orca_daemon.protocol.local.home import Home
from orca_daemon.pty.process_tree import Lineage, ProcessId, ProcessTree, is_alive
from orca_daemon.pty.servers import SharedServers
from orca_daemon.pty.sockets import Sockets

# Each signal, and how long the processes then have to go. Killing is repeated to catch late forks.
_STEPS = ((signal.SIGHUP, 1.0), (signal.SIGTERM, 1.0), *((signal.SIGKILL, 0.5),) * 6)


@dataclass(slots=True, eq=False)
class _Closing:
    """How far the closing of one terminal has come."""

    lineage: Lineage
    signal: int = 0  # the one to send next
    signalled: dict[ProcessId, psutil.Process] = field(default_factory=dict)  # in the latest step
    spared: set[ProcessId] = field(default_factory=set)  # servers that other terminals have inherited
    failure: OSError | None = None


class Reaper:
    """Terminals that close together share each look through the system's processes."""

    def __init__(self, home: Home, running: Callable[[], Mapping[int, str]], reserve: Reserve) -> None:
        """`running` gives the handles of the running terminals, by their sessions."""
        self._servers = SharedServers(home)
        self._running = running
        self._reserve = reserve
        self._closing: set[str] = set()
        self._waiting: list[_Closing] = []
        self._turn = asyncio.Lock()

    async def start(self) -> None:
        await asyncio.to_thread(self._servers.load)

    async def end(self, lineage: Callable[[], Lineage]) -> None:
        """`lineage` is asked at each step, because the shell's exit changes it."""
        handle = lineage().handle
        self._closing.add(handle)
        try:
            # Looking at a process takes a descriptor, and closing is how a user gets descriptors back.
            with self._reserve.lent():
                await self._escalate(lineage)
                if self._servers.is_heir(handle):
                    async with self._turn:
                        await asyncio.to_thread(self._servers.forget, handle)
        except OSError as error:
            cause = exhaustion_error() if is_exhaustion(error) else OrcaError("internal_error", f"{error}.")
            message = f"Could not end the processes of {handle}. {cause.message}"
            raise OrcaError(cause.code, message) from error
        finally:
            self._closing.discard(handle)

    async def _escalate(self, lineage: Callable[[], Lineage]) -> None:
        loop = asyncio.get_running_loop()
        closing = _Closing(lineage())
        for number, patience in _STEPS:
            earlier, closing.lineage, closing.signal = closing.signalled, lineage(), number
            await self._take_step(closing)
            if not closing.signalled:
                return
            # They are not our children, so there is no portable event for their exit.
            deadline, delay = loop.time() + patience, 0.001
            while any(map(is_alive, closing.signalled.values())) and loop.time() < deadline:
                await asyncio.sleep(delay)
                delay = min(delay * 2, 0.05)
        # One that has had SIGKILL and is stuck in the kernel will end. New ones each time are another matter.
        if not closing.signalled.keys() <= earlier.keys():
            raise OrcaError(
                "terminal_busy", f"{lineage().handle} starts processes faster than they end. Close it again."
            )

    async def _take_step(self, closing: _Closing) -> None:
        """Whoever gets the turn first takes the step for all who are waiting for it."""
        batch = self._waiting
        batch.append(closing)
        async with self._turn:
            if batch is self._waiting:
                self._waiting = []
                try:
                    await asyncio.to_thread(self._signal_all, batch, self._running(), set(self._closing))
                except OSError as error:
                    for failed in batch:
                        failed.failure = error
        if closing.failure:
            raise closing.failure

    def _signal_all(self, batch: Sequence[_Closing], running: Mapping[int, str], leaving: set[str]) -> None:
        staying = {session: handle for session, handle in running.items() if handle not in leaving}
        tree, sockets = ProcessTree([closing.lineage for closing in batch], staying), Sockets()
        for closing in batch:
            lineage, signalled = closing.lineage, tree.still_there(closing.signalled)
            inherited = self._servers.inherited(tree, lineage.handle, leaving)
            members = tree.members(lineage, signalled | inherited) & tree.processes.keys()
            detached = {pid for pid in members - signalled if tree.has_left(pid, lineage)}
            spared = tree.job(tree.still_there(closing.spared), detached, lineage)
            spared |= self._servers.pass_on(tree, sockets, lineage, detached - spared, staying)
            closing.spared, closing.signalled = set(map(tree.identify, spared)), {}
            for pid in sorted(members - spared, key=lambda pid: tree.identify(pid)[::-1]):  # oldest first
                process = tree.processes[pid]
                with contextlib.suppress(psutil.Error):
                    if is_alive(process):
                        process.send_signal(closing.signal)
                        closing.signalled[tree.identify(pid)] = process
                        process.resume()  # a stopped job cannot act on the signal
