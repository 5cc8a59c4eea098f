"""The POSIX back end: programs are children of the keeper, so they outlive the daemon."""

import resource
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

import weakref

from orca_daemon.protocol.local.descriptors import Reserve
from orca_daemon.protocol.local.home import Home
from orca_daemon.pty.custody import Custody, Held
from orca_daemon.pty.interface import Pty, Spawn, Survivor
from orca_daemon.pty.posix_pty import PosixPty
from orca_daemon.pty.process_tree import Lineage

_RESERVED_DESCRIPTORS = 8  # enough to end processes, or to start a keeper
# Not the hard limit: on some systems every spawn closes each possible descriptor in turn.
_WANTED_DESCRIPTORS = 10_240 if sys.platform == "darwin" else 65_536
_USUAL_DESCRIPTORS = 256 if sys.platform == "darwin" else 1024


def _raise_descriptor_limit() -> int:
    """Return the soft limit as it was."""
    soft, hard = (limit % 2**63 for limit in resource.getrlimit(resource.RLIMIT_NOFILE))  # -1 is no limit
    if soft < _WANTED_DESCRIPTORS:
        raised = min(_WANTED_DESCRIPTORS, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    return soft


class PosixBackend:
    survives = True

    def __init__(self, home: Home) -> None:
        # A lower limit than the usual one is only that of whoever started the daemon.
        self._descriptor_limit = max(_raise_descriptor_limit(), _USUAL_DESCRIPTORS)
        self._reserve = Reserve(_RESERVED_DESCRIPTORS)
        self._custody = Custody(home, self._reserve)
        self._ptys: weakref.WeakSet[PosixPty] = weakref.WeakSet()

    @property
    def warnings(self) -> list[str]:
        return self._custody.warnings

    def at_risk(self) -> list[str]:
        return self._custody.at_risk()

    async def start(self) -> list[Survivor]:
        terminals = await self._custody.take_back()
        return [Survivor(t.handle, self._pty(t), t.memory) for t in terminals if t.memory is not None]

    async def repair(self) -> None:
        await self._custody.repair()

    async def spawn(self, spawn: Spawn) -> Pty:
        request = {
            "type": "spawn",
            "handle": spawn.handle,
            "argv": list(spawn.argv),
            "cwd": spawn.cwd,
            "env": dict(spawn.env),
            "cols": spawn.cols,
            "rows": spawn.rows,
            "descriptorLimit": self._descriptor_limit,
            "umask": spawn.umask,
        }
        pty = self._pty(await self._custody.spawn(request, spawn.memory, first=not spawn.is_restart))
        pty.resize(spawn.cols, spawn.rows)  # a fork, or an older keeper, has set no size in pixels
        return pty

    async def end_leftovers(self, handle: str) -> None:
        await self._custody.reaper.end(lambda: Lineage(handle))

    async def stop(self) -> None:
        for pty in self._ptys:
            pty.mute()
        await self._custody.stop()  # it may still need our descriptors for a new keeper
        for pty in self._ptys:
            pty.detach()
        self._reserve.close()

    def _pty(self, held: Held) -> PosixPty:
        pty = PosixPty(held, self._custody)
        self._ptys.add(pty)
        return pty
