"""Seeing to it that a keeper which the next daemon can reach holds every terminal.

The daemon and the keeper each have a copy of a terminal's descriptors, so either can replace the other.
"""

import asyncio
import contextlib
import logging
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections.abc import Callable
from dataclasses import dataclass

import psutil

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.descriptors import Reserve, exhaustion_error, is_exhaustion
from orca_daemon.protocol.local.home import Home
from orca_daemon.pty.keeper.wire import Message, close_all
from orca_daemon.pty.keeper_connection import ANSWER_SECONDS, KeeperConnection
from orca_daemon.pty.keeper_search import KeeperSearch
from orca_daemon.pty.process_tree import Lineage, is_alive
from orca_daemon.pty.reaper import Reaper

_RETRY_SECONDS = 5.0

_log = logging.getLogger(__name__)


@dataclass(slots=True, eq=False)
class Held:
    """One terminal's descriptors, and what keepers have said of it."""

    handle: str
    facts: Message
    memory: int | None = None
    master: int = -1  # until the keeper has sent it
    keeper: KeeperConnection | None = None  # the last one to have been given it
    on_change: Callable[[], None] | None = None  # it has exited, or its keeper has changed

    @property
    def running(self) -> bool:
        return "status" not in self.facts

    @property
    def kept(self) -> bool:
        return self.keeper is not None and self.keeper.alive

    def changed(self) -> None:
        if self.on_change:
            self.on_change()


class Custody:
    def __init__(self, home: Home, reserve: Reserve) -> None:
        self.reaper = Reaper(home, self._live_sessions, reserve)
        self._reserve = reserve
        self._search = KeeperSearch(home, self._note_exit, self._repair_soon)
        self._keeper: KeeperConnection | None = None
        # A version 1 keeper that has lost its socket, until `_keeper` has taken over from it.
        self._predecessor: KeeperConnection | None = None
        self._terminals: dict[str, Held] = {}
        self._turn = asyncio.Lock()  # for talking to a keeper, or replacing it
        self._tasks = Tasks()
        self._repair: asyncio.Task[None] | None = None
        self._retry: asyncio.TimerHandle | None = None
        self._failure: str | None = None  # why the last repair failed
        self._serving = False

    @property
    def warnings(self) -> list[str]:
        warnings = [self._failure] if self._failure else []
        if self._keeper and self._keeper.alive and (self._keeper.overdue or _is_stopped(self._keeper.pid)):
            warnings.append(f"No terminal can be created, and no exit is noticed. {self._stuck()}")
        with contextlib.suppress(OSError):
            warnings += [
                f"The socket of an older keeper (process {keeper.pid}) was deleted while no daemon ran, so "
                "its terminals are lost although their programs still run. Closing a terminal ends them."
                for keeper in filter(is_alive, self._search.stranded)
            ]
        return warnings

    def at_risk(self) -> list[str]:
        return [held.handle for held in self._unkept() if held.running]

    def cannot_watch(self, held: Held) -> bool:
        """Whether no keeper will report this terminal's exit in the near future."""
        return "unwatched" in held.facts if held.kept else self._failure is not None

    async def take_back(self) -> list[Held]:
        """Return what the keeper held for an earlier daemon."""
        await self.reaper.start()
        try:
            if found := await self._search.find():
                self._keeper, terminals = found
                self._terminals = {facts["handle"]: Held(facts["handle"], facts) for facts in terminals}
                for held in self._terminals.values():
                    facts, fds = await self._keeper.call({"type": "take", "handle": held.handle})
                    if len(fds) < 2:
                        close_all(fds)
                        raise OSError("too many open files; raise `ulimit -n`")
                    held.master, held.memory = fds
                    self._note_keeper(held, self._keeper, facts)
        except OSError as error:
            raise OrcaError(
                "runtime_unavailable", f"Could not take the terminals back. {self._explain(error)}"
            ) from error
        self._serving = True
        return list(self._terminals.values())

    async def spawn(self, request: Message, memory: int | None, *, first: bool) -> Held:
        try:
            async with self._turn:
                with contextlib.suppress(ConnectionError):  # the keeper had only just died
                    return await self._spawn(request, memory, first)
                return await self._spawn(request, memory, first)
        except OSError as error:
            raise OrcaError(
                "spawn_failed", f"Could not start {request['argv'][0]}. {self._explain(error)}"
            ) from error

    async def _spawn(self, request: Message, memory: int | None, first: bool) -> Held:
        keeper = await self._live_keeper()
        await keeper.drain()
        # A keeper holds one terminal for each handle, so for a restart it must let go of the one that ended.
        if ended := self._terminals.get(request["handle"]):
            self._tell_release(ended.handle)
        # Listed before the keeper answers, because its exit may be announced in the same read.
        held = self._terminals[request["handle"]] = Held(request["handle"], {}, memory)
        try:
            facts, fds = await keeper.call(request, [] if memory is None else [memory])
            if not fds:
                raise exhaustion_error()
        except BaseException as error:
            del self._terminals[held.handle]
            if keeper.alive and type(error) is not OSError:  # a plain one is the keeper's refusal
                self._abandon(keeper, held.handle, first=first)
            if ended and (keeper.version >= 2 or not keeper.alive):  # version 1 cannot take it back
                ended.keeper, self._terminals[ended.handle] = None, ended
                self._repair_soon()
            raise
        held.master = fds[0]
        self._note_keeper(held, keeper, facts)
        return held

    def _abandon(self, keeper: KeeperConnection, handle: str, *, first: bool) -> None:
        """End a program that the keeper has started, or may yet start, for a create that has failed.

        The release waits in the socket and hangs the program up, even if this daemon has gone by then.
        Unless it was the terminal's `first`, other processes with that handle are not its own.
        """

        def end_the_rest(_: object) -> None:
            if self._serving and first:
                self._tasks.start(self.reaper.end(lambda: Lineage(handle)))

        keeper.tell({"type": "release", "handle": handle}).add_done_callback(end_the_rest)

    def release(self, held: Held) -> None:
        if self._terminals.get(held.handle) is held:  # else a restart has taken its place
            del self._terminals[held.handle]
            self._tell_release(held.handle)

    def _tell_release(self, handle: str) -> None:
        for keeper in (self._keeper, self._predecessor):
            if keeper and keeper.alive:
                keeper.tell({"type": "release", "handle": handle})

    async def repair(self) -> None:
        self._repair_soon()
        if self._repair:
            await asyncio.wait([self._repair])

    async def stop(self) -> None:
        await self.repair()
        self._serving = False
        if self._retry:
            self._retry.cancel()
        await self._tasks.join()
        if handles := self.at_risk():
            _log.warning("No keeper holds %s", ", ".join(handles))
        for keeper in filter(None, (self._keeper, self._predecessor)):
            try:
                await keeper.drain()
            except TimeoutError:
                _log.warning("The keeper (process %d) does not answer; stopping without it", keeper.pid)
            keeper.close()

    def _unkept(self) -> list[Held]:
        """The terminals that the next daemon could not get back."""
        keeper = self._keeper
        safe = keeper and keeper.alive and (keeper.version >= 2 or keeper.reachable)
        return [h for h in self._terminals.values() if h.master >= 0 and not (safe and h.keeper is keeper)]

    def _needs_repair(self) -> bool:
        keeper = self._keeper
        return bool(self._predecessor or (keeper and keeper.alive and not keeper.reachable) or self._unkept())

    def _repair_soon(self) -> None:
        if not self._serving or (self._repair and not self._repair.done()):
            return
        if self._needs_repair():
            self._repair = self._tasks.start(self._try_repair())
        else:
            self._failure = None

    async def _try_repair(self) -> None:
        if self._retry:
            self._retry.cancel()
        try:
            async with self._turn:
                with self._reserve.lent():
                    while self._needs_repair():
                        await self._repair_once()
            self._failure = None
        except (OSError, OrcaError) as error:
            failure = f"The keeper has died or lost its socket, and repair has failed. {self._explain(error)}"
            if failure != self._failure:
                _log.warning("%s", failure)
            self._failure = failure
            self._retry = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._repair_soon)
        for held in list(self._terminals.values()):
            held.changed()

    async def _repair_once(self) -> None:
        keeper = self._keeper
        if keeper and keeper.alive and not keeper.reachable:
            if keeper.version >= 2:
                await keeper.call({"type": "listen"})
                keeper.note_socket()
            else:
                self._keeper, self._predecessor = None, keeper
        if self._unkept() or self._predecessor:
            await self._hand_over(await self._live_keeper())

    async def _live_keeper(self) -> KeeperConnection:
        if not (self._keeper and self._keeper.alive):
            self._keeper = await self._search.start()
        return self._keeper

    async def _hand_over(self, keeper: KeeperConnection) -> None:
        """Give `keeper` each terminal that it lacks, and then the connection to its predecessor."""
        predecessor = self._predecessor
        try:
            if predecessor:
                predecessor.set_reading(False)  # the exits that it announces from now on are for `keeper`
            for held in self._unkept():
                await keeper.drain()
                if self._terminals.get(held.handle) is held:  # it may have been released meanwhile
                    await self._have_adopted(keeper, held)
            if predecessor and predecessor.alive:
                await keeper.call({"type": "inherit"}, [predecessor.fileno()])
                predecessor.close()
            self._predecessor = None
        finally:
            if predecessor:
                predecessor.set_reading(True)
        _log.info("A new keeper (process %d) holds the terminals", keeper.pid)

    async def _have_adopted(self, keeper: KeeperConnection, held: Held) -> None:
        if not held.kept and held.running:
            with contextlib.suppress(psutil.Error):
                held.facts["parent"] = psutil.Process(held.facts["pid"]).ppid()
        request = {"type": "adopt", "facts": held.facts, "inherited": held.kept}
        facts, _ = await keeper.call(request, [fd for fd in (held.master, held.memory) if fd is not None])
        held.facts.pop("unwatched", None)
        self._note_keeper(held, keeper, facts)

    def _note_keeper(self, held: Held, keeper: KeeperConnection, facts: Message) -> None:
        held.keeper = keeper
        held.facts.update({"parent": keeper.pid, **facts})

    def _note_exit(self, facts: Message) -> None:
        if held := self._terminals.get(facts["handle"]):
            held.facts.update(facts)
            held.changed()

    def _live_sessions(self) -> dict[int, str]:
        return {h.facts["pid"]: h.handle for h in self._terminals.values() if h.kept and h.running}

    def _stuck(self) -> str:
        pid = self._keeper.pid if self._keeper and self._keeper.alive else None
        if not pid:
            return f"The keeper has not answered for {ANSWER_SECONDS:g} seconds."
        advice = " While this daemon runs, killing the keeper is safe too." if self._serving else ""
        return (
            f"The keeper (process {pid}) does not answer; the timeout is {ANSWER_SECONDS:g} seconds. "
            f"If it is stopped, `kill -CONT {pid}` resumes it.{advice}"
        )

    def _explain(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return self._stuck()
        cause = str(exhaustion_error() if is_exhaustion(error) else error).rstrip(".")
        return f"{cause[:1].upper()}{cause[1:]}."


def _is_stopped(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except (psutil.Error, OSError):
        return False
