"""Servers that outlive the terminal that started them, because other terminals use them (POSIX).

tmux, for example, starts a server in the first terminal, and later ones connect to it. Closing the first
spares the server, and each terminal that is connected to it inherits it. It is then one of their own
processes, so closing them ends it by the same rule: unless yet another terminal uses it.

Everything here blocks.
"""

import contextlib
import logging
import os
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import DamagedFileError, read_versioned, write_private
from orca_daemon.protocol.local.home import Home
from orca_daemon.pty.process_tree import Lineage, ProcessId, ProcessTree
from orca_daemon.pty.sockets import Sockets

VERSION = 1

_log = logging.getLogger(__name__)


class _Inheritance(msgspec.Struct):
    processes: set[ProcessId] = set()
    # The closed terminals that they name in ORCA_TERMINAL. What they start from now on will name those too.
    handles: set[str] = set()


class _File(msgspec.Struct):
    version: int
    heirs: dict[str, _Inheritance]  # by handle


class SharedServers:
    def __init__(self, home: Home) -> None:
        self._path = home.path("servers.json")
        self._heirs: dict[str, _Inheritance] = {}

    def load(self) -> None:
        try:
            if stored := read_versioned(self._path, _File, VERSION):
                self._heirs = stored.heirs
        except DamagedFileError as error:
            _log.warning("%s", error.message)

    def is_heir(self, handle: str) -> bool:
        return handle in self._heirs

    def inherited(self, tree: ProcessTree, heir: str, closing: Collection[str]) -> set[int]:
        """What has passed to `heir`. A process known only by a handle is for the last heir of that handle."""
        if not (own := self._heirs.get(heir)):
            return set()
        others = [other.handles for handle, other in self._heirs.items() if handle not in closing]
        return tree.still_there(own.processes) | tree.marked(own.handles.difference(*others))

    def pass_on(
        self,
        tree: ProcessTree,
        sockets: Sockets,
        lineage: Lineage,
        candidates: set[int],
        staying: Mapping[int, str],
    ) -> set[int]:
        """Give each staying terminal the servers among `candidates` that it uses. Return all those given."""
        listeners = [pid for pid in candidates if staying and sockets.of(pid).listening]
        clients = list(self._clients(tree, staying, candidates)) if listeners else []
        given: dict[str, set[int]] = defaultdict(set)
        for heir, client in clients:  # the list grows as it is walked, since a server may use another
            for server in listeners:
                if server not in given[heir] and sockets.of(server).listening & sockets.of(client).connected:
                    job = tree.job({server}, candidates, lineage)
                    given[heir] |= job
                    clients += [(heir, pid) for pid in job]

        closed = self._heirs.get(lineage.handle, _Inheritance()).handles
        for heir, pids in given.items():
            if pids:
                handles = {lineage.handle, *closed} & {tree.handles.get(pid) for pid in pids}
                # All that still names a terminal that was closed earlier has been started by its servers.
                pids |= tree.job(tree.marked(handles & closed) & candidates, candidates, lineage)
                own = self._heirs.setdefault(heir, _Inheritance())
                own.processes = set(map(tree.identify, pids | tree.still_there(own.processes)))
                own.handles |= handles
                _log.info("%s has inherited a server from %s", heir, lineage.handle)
        if spared := set[int]().union(*given.values()):
            # An heir that was evicted is never closed, so its entry goes once its processes have.
            self._heirs = {heir: own for heir, own in self._heirs.items() if tree.still_there(own.processes)}
            self._save()
        return spared

    def forget(self, heir: str) -> None:
        if self._heirs.pop(heir, None):
            self._save()

    def _clients(
        self, tree: ProcessTree, staying: Mapping[int, str], candidates: set[int]
    ) -> Iterator[tuple[str, int]]:
        for session, handle in staying.items():
            inherited = tree.still_there(self._heirs.get(handle, _Inheritance()).processes)
            for pid in tree.members(Lineage(handle, session), inherited) - candidates:
                yield handle, pid

    def _save(self) -> None:
        if not self._heirs:
            with contextlib.suppress(OSError):
                os.unlink(self._path)
            return
        try:
            # No process survives a power cut, so there is no need to wait for the disk.
            write_private(self._path, msgspec.json.encode(_File(VERSION, self._heirs)), sync=False)
        except OrcaError as error:
            _log.warning("After a restart, no close will end an inherited server. %s", error.message)
