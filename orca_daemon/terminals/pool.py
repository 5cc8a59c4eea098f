"""Every terminal of this daemon."""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterator
from datetime import datetime

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.streams import Changed
from orca_daemon.protocol.terminals import Terminal as Description
from orca_daemon.pty.interface import Backend, Pty
from orca_daemon.state.profiles import Profiles
from orca_daemon.state.settings import Settings
from orca_daemon.terminals.lifecycle import State
from orca_daemon.terminals.names import Names
from orca_daemon.terminals.storage import health, restore
from orca_daemon.terminals.storage.archive import RingBudget
from orca_daemon.terminals.storage.record import Mutation
from orca_daemon.terminals.storage.store import Store
from orca_daemon.terminals.terminal import Services, Terminal, Work

_log = logging.getLogger(__name__)


def _backend(home: Home) -> Backend:
    if sys.platform == "win32":
        from orca_daemon.pty.windows import WindowsBackend

        return WindowsBackend()
    from orca_daemon.pty.posix import PosixBackend

    return PosixBackend(home)


class Pool:
    def __init__(self, home: Home, settings: Settings) -> None:
        self.home = home
        self.backend = _backend(home)
        self.store = Store(home, keep_contents=settings.terminal.store_contents)
        self.store.logs.configure(settings)
        self.limits = settings.limits
        self.watchers: set[Callable[[Changed], None]] = set()
        self.tasks = Tasks()  # creating, closing and evicting, which go on although their caller leaves
        self.creating: dict[asyncio.Task[object], Mutation | None] = {}
        self.restarting: dict[str, asyncio.Task[object]] = {}  # by handle. They are in `creating` too
        self.stopping = False
        self.profiles = Profiles(home.profiles_folder, self._profiles_changed)
        self._services = Services(self.backend, self.store, RingBudget(), self.profiles, self._changed)
        self._terminals: dict[str, Terminal] = {}  # oldest first, with those that are being closed
        self._ended: dict[str, Terminal] = {}  # in the order in which they ended
        self._names = Names()

    def __iter__(self) -> Iterator[Terminal]:
        return iter([terminal for terminal in self._terminals.values() if terminal.life.listed])

    @property
    def survives(self) -> bool:
        return self.backend.survives

    @property
    def running_count(self) -> int:
        return sum([terminal.life.state is State.RUNNING for terminal in self._terminals.values()])

    @property
    def warnings(self) -> list[str]:
        kept = [(terminal.record.handle, terminal.memory, terminal.saver) for terminal in self]
        storage = health.warnings(kept, self.limits if self.survives else None)
        return [
            *self.store.notices,
            *storage,
            *self.store.logs.warnings,
            *self.backend.warnings,
            *self.profiles.warnings,
        ]

    def find(self, name: str) -> Terminal:
        terminal = self._terminals.get(name)
        if terminal and terminal.life.listed:
            return terminal
        closing = [other.record.title for other in self._terminals.values() if other.life.being_closed]
        records = [other.record for other in self]
        return self._terminals[self._names.resolve(name, records, closing, self.restarting)]

    def follow(self, watcher: Callable[[Changed], None]) -> list[Description]:
        self.watchers.add(watcher)
        return [terminal.describe() for terminal in self]

    def unfollow(self, watcher: Callable[[Changed], None]) -> None:
        self.watchers.remove(watcher)

    def runs_agent(self, handle: str) -> bool:
        tracker = self._terminals[handle].tracker
        return bool(tracker and tracker.stay and tracker.stay.profile)

    def configure(self, settings: Settings) -> None:
        self.limits = settings.limits
        self.store.logs.configure(settings)
        if settings.terminal.store_contents != self.store.keep_contents:
            self.store.keep_contents = settings.terminal.store_contents
            self.tasks.start(self._apply_storage_setting())
        self._evict()

    async def _apply_storage_setting(self) -> None:
        for terminal in self:  # one by one, since an exited terminal's screen is loaded for this
            await terminal.saver.save()
        if not self.store.keep_contents:
            await asyncio.to_thread(self.store.remove_contents)
            await asyncio.to_thread(self.store.logs.remove_all)

    # Coming

    async def start(self) -> None:
        """Take over what an earlier daemon left."""
        await self.profiles.refresh()
        survivors = await self.backend.start()
        for contents, pty in await asyncio.to_thread(restore.restore_all, survivors, self.store, self.limits):
            self._admit(contents, pty)
        self._ended = dict(sorted(self._ended.items(), key=lambda item: _ended_at(item[1])))
        self._evict()

    def add(self, contents: restore.Contents, pty: Pty) -> Terminal:
        terminal = self._admit(contents, pty)
        if not terminal.life.running:
            self._evict()
        return terminal

    def _admit(self, contents: restore.Contents, pty: Pty | None) -> Terminal:
        handle = contents.record.handle
        terminal = Terminal(contents, pty, self._services, self.limits)
        if pty:
            terminal.start()
        kind = "updated" if handle in self._terminals else "created"  # a restarted one keeps its place
        self._terminals[handle] = terminal
        self._ended.pop(handle, None)
        self._announce(kind, terminal)
        self._note(terminal)
        return terminal

    def restart_ended(self, handle: str) -> None:
        del self.restarting[handle]
        self._evict()

    # Going

    async def close(self, terminal: Terminal) -> Terminal:
        """Return what was closed: if a restart is under way, the terminal that it leads to."""
        while restart := self.restarting.get(terminal.record.handle):
            await asyncio.wait([restart])
            terminal = self.find(terminal.record.handle)
        await self.tasks.complete(self._remove(terminal, terminal.close()))
        return terminal

    async def close_all(self) -> int:
        """Close every terminal, and return how many were running."""
        while self.creating:
            await asyncio.wait(self.creating)
        running = self.running_count
        await asyncio.gather(*[self.tasks.complete(self._remove(one, one.close())) for one in self])
        return running

    async def stop(self) -> None:
        self.stopping = True
        await self.tasks.join()
        for error in filter(
            None, await asyncio.gather(*(t.hand_over() for t in self), return_exceptions=True)
        ):
            _log.error("A terminal was not left in order", exc_info=error)
        await self.profiles.close()
        await self.backend.stop()

    def _evict(self) -> None:
        ended = [
            one for handle, one in self._ended.items() if one.life.listed and handle not in self.restarting
        ]
        for terminal in [] if self.stopping else ended[: max(len(ended) - self.limits.exited_terminals, 0)]:
            self.tasks.start(self._remove(terminal, terminal.evict()))

    async def _remove(self, terminal: Terminal, removal: Work) -> None:
        handle = terminal.record.handle
        try:
            await removal
        finally:
            if terminal.life.listed:  # its processes could not be ended
                self._changed(handle)
            else:
                del self._terminals[handle]
                self._ended.pop(handle, None)
                self._announce("removed", terminal)

    # Changing

    def _changed(self, handle: str) -> None:
        if (terminal := self._terminals.get(handle)) and terminal.life.listed:
            self._announce("updated", terminal)
            if self._note(terminal):
                self._evict()

    def _profiles_changed(self) -> None:
        for terminal in self:
            if terminal.tracker:
                terminal.tracker.profiles_changed()

    def _note(self, terminal: Terminal) -> bool:
        """Keep track of its title and its end, and say whether it has just ended."""
        record = terminal.record
        self._names.note(record.title)
        if terminal.life.running or record.handle in self._ended:
            return False
        self._ended[record.handle] = terminal
        return True

    def _announce(self, kind: str, terminal: Terminal) -> None:
        if self.watchers:
            change = Changed(kind, terminal.describe())
            for watcher in self.watchers:
                watcher(change)


def _ended_at(terminal: Terminal) -> datetime:
    return terminal.record.exited_at or terminal.record.created_at
