"""The POSIX back end: programs are children of the keeper, so they outlive the daemon."""

import asyncio
import resource
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

import weakref

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.pty.interface import Pty, Spawn, Survivor
from orca_daemon.pty.keeper_link import KeeperLink, start_keeper
from orca_daemon.pty.posix_pty import PosixPty
from orca_daemon.pty.process_tree import Lineage, Reaper

# Not the hard limit: on some systems every spawn closes each possible descriptor in turn.
_WANTED_DESCRIPTORS = 10_240 if sys.platform == "darwin" else 65_536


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
        self._path = home.socket_path("keeper")
        self._link: KeeperLink | None = None
        self._linking = asyncio.Lock()
        self._ptys: weakref.WeakSet[PosixPty] = weakref.WeakSet()
        self._reaper = Reaper(self._live_sessions)
        self._descriptor_limit = _raise_descriptor_limit()

    @property
    def warnings(self) -> list[str]:
        return ["The keeper has died, so some terminals will end with the daemon."] if self.at_risk() else []

    def at_risk(self) -> list[str]:
        return [pty.handle for pty in self._ptys if pty.at_risk]

    async def start(self) -> list[Survivor]:
        link = self._link = await KeeperLink.connect(self._path, self._keeper_lost)
        if link is None:
            return []
        survivors = []
        for handle in list(link.terminals):
            try:
                _, (master, memory) = await link.request({"type": "take", "handle": handle})
            except (OSError, ValueError) as error:
                raise OrcaError(
                    "runtime_unavailable",
                    f"Could not take {handle} back from the keeper ({error}). Its program still runs. "
                    "Check the limit on open files, and start the daemon again.",
                ) from error
            survivors.append(Survivor(handle, self._pty(link, handle, master), memory))
        return survivors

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
        }
        try:
            link = await self._live_link()
            _, fds = await link.request(request, [] if spawn.memory is None else [spawn.memory])
            if not fds:
                link.release(spawn.handle)
                raise OSError("too many open files")
        except OSError as error:
            raise OrcaError("spawn_failed", f"Could not start {spawn.argv[0]}: {error}") from error
        return self._pty(link, spawn.handle, fds[0])

    async def end_leftovers(self, handle: str) -> None:
        await self._reaper.end(lambda: Lineage(handle))

    async def stop(self) -> None:
        for pty in self._ptys:
            pty.detach()
        if self._link:
            await self._link.drain()
            self._link.close()

    def _pty(self, link: KeeperLink, handle: str, master: int) -> PosixPty:
        pty = PosixPty(link, self._reaper, handle, master)
        self._ptys.add(pty)
        return pty

    def _live_sessions(self) -> set[int]:
        terminals = self._link.terminals.values() if self._link and self._link.alive else ()
        return {facts["pid"] for facts in terminals if "status" not in facts}

    async def _live_link(self) -> KeeperLink:
        async with self._linking:
            if not (self._link and self._link.alive):
                await asyncio.to_thread(start_keeper, self._path)
                self._link = await KeeperLink.connect(self._path, self._keeper_lost)
            if not self._link:
                raise ConnectionError("the keeper left as soon as it had started")
            return self._link

    def _keeper_lost(self) -> None:
        """The programs run on while we hold their PTYs, but nobody will learn how they end."""
        for pty in list(self._ptys):
            pty.check_exit()
