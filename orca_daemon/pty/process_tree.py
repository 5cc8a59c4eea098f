"""Which processes a terminal gave rise to (POSIX). Everything here blocks.

A `psutil.Process` knows a process by its id and its start time, so an id that has been reused is never
taken for the earlier process.
"""

import contextlib
import os
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

import psutil

from orca_daemon.protocol.local.descriptors import is_exhaustion
from orca_daemon.protocol.local.processes import environment

ProcessId = tuple[int, float]  # its id and its start time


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


@contextlib.contextmanager
def unless_out_of_reach() -> Iterator[None]:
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


def _streams(pid: int, numbers: Iterable[int]) -> set[str]:
    """The paths of those descriptors. Only Linux tells them."""
    paths = set()
    for number in numbers:
        with unless_out_of_reach():
            paths.add(os.readlink(f"/proc/{pid}/fd/{number}"))
    return paths


class ProcessTree:
    """One look through the system's processes. Its methods take and return process ids."""

    def __init__(self, closing: Collection[Lineage], staying: Mapping[int, str]) -> None:
        """`staying` has the handles of the running terminals that are not being closed, by their sessions."""
        self.processes: dict[int, psutil.Process] = {}  # all but those in the sessions of `staying`
        self.handles: dict[int, str] = {}  # from ORCA_TERMINAL
        self._sessions: dict[int, int] = {}
        self._parents: dict[int, int] = {}
        self._by_session: dict[int | None, list[int]] = defaultdict(list)
        self._by_parent: dict[int, list[int]] = defaultdict(list)
        self._by_handle: dict[str, list[int]] = defaultdict(list)
        self._by_stream: dict[tuple[int | None, str | None], list[int]] = defaultdict(list)
        keepers = {lineage.parent for lineage in closing}
        for pid in psutil.pids():
            with unless_out_of_reach():
                if pid != os.getpid() and (session := os.getsid(pid)):  # a kernel thread has none
                    if session not in staying:  # with 1,000 terminals, that saves most of the work
                        self._examine(pid, session, keepers)
                    self._by_session[session].append(pid)

    def _examine(self, pid: int, session: int, keepers: Collection[int | None]) -> None:
        process = psutil.Process(pid)
        parent = process.ppid()
        process.create_time()  # psutil keeps it, so asking again cannot fail
        self.processes[pid], self._sessions[pid], self._parents[pid] = process, session, parent
        self._by_parent[parent].append(pid)
        with unless_out_of_reach():
            if handle := environment(process).get("ORCA_TERMINAL"):
                self.handles[pid] = handle
                self._by_handle[handle].append(pid)
        for path in _streams(pid, (0, 1, 2)) if parent in keepers else ():
            self._by_stream[parent, path].append(pid)

    def identify(self, pid: int) -> ProcessId:
        return pid, self.processes[pid].create_time()

    def still_there(self, processes: Iterable[ProcessId]) -> set[int]:
        return {
            pid for pid, start in processes if pid in self.processes and self.identify(pid) == (pid, start)
        }

    def marked(self, handles: Iterable[str]) -> set[int]:
        """Those with one of the handles in ORCA_TERMINAL."""
        return {pid for handle in handles for pid in self._by_handle[handle]}

    def members(self, lineage: Lineage, others: Iterable[int]) -> set[int]:
        """The terminal's processes, with `others` that are known to be its own, and all their descendants."""
        in_session = [
            pid
            for pid in self._by_session[lineage.session]
            if pid not in self.processes or self.identify(pid)[1] <= lineage.session_until
        ]
        orphans = self._by_stream[lineage.parent, lineage.tty]
        return self._with_descendants([*in_session, *self._by_handle[lineage.handle], *orphans, *others])

    def has_left(self, pid: int, lineage: Lineage) -> bool:
        """Whether it can do without the terminal: it has a session of its own, or prints elsewhere."""
        if self._sessions[pid] != lineage.session:
            return True
        return sys.platform == "linux" and pid != lineage.session and lineage.tty not in _streams(pid, (1, 2))

    def job(self, pids: set[int], among: set[int], lineage: Lineage) -> set[int]:
        """What `pids` need to go on working: their ancestors `among` those, and all that these started."""
        ancestors = set(pids)
        while parents := ({self._parents[pid] for pid in ancestors} & among) - ancestors:
            ancestors |= parents
        family = self._with_descendants(list(ancestors))
        # A session of their own also holds what they started and then lost as orphans.
        sessions = {self._sessions[member] for member in family} - {lineage.session}
        orphans = [member for session in sessions for member in self._by_session[session]]
        return among & self._with_descendants([*family, *orphans])

    def _with_descendants(self, pids: list[int]) -> set[int]:
        found = set()
        while pids:
            if (pid := pids.pop()) not in found:
                found.add(pid)
                pids += self._by_parent[pid]
        return found
