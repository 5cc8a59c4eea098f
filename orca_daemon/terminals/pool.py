"""Every terminal of this daemon."""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterator
from datetime import datetime

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.pty.interface import Backend, Pty, Survivor
from orca_daemon.state.settings import Settings
from orca_daemon.terminals import restore
from orca_daemon.terminals.pulse import background
from orca_daemon.terminals.record import Mutation
from orca_daemon.terminals.store import Store
from orca_daemon.terminals.terminal import Parts, Terminal

Watcher = Callable[[str, Terminal], None]

_log = logging.getLogger(__name__)


def _backend(home: Home) -> Backend:
    if sys.platform == "win32":
        from orca_daemon.pty.windows import WindowsBackend

        return WindowsBackend()
    from orca_daemon.pty.posix import PosixBackend

    return PosixBackend(home)


class Pool:
    def __init__(self, home: Home, settings: Settings) -> None:
        self.backend = _backend(home)
        self.store = Store(home)
        self.store.keep_contents = settings.terminal.store_contents
        self.limits = settings.limits
        self.watchers: set[Watcher] = set()
        self.creating: dict[asyncio.Task[object], Mutation | None] = {}
        self.stopping = False
        self._terminals: dict[str, Terminal] = {}
        self._ended: dict[str, Terminal] = {}  # in the order in which they ended
        self._without_pty: set[str] = set()
        self._removals: dict[str, asyncio.Task[None]] = {}

    def __iter__(self) -> Iterator[Terminal]:
        return iter(list(self._terminals.values()))

    @property
    def survives(self) -> bool:
        return self.backend.survives

    @property
    def running_count(self) -> int:
        return len(self._terminals) - len(self._ended)

    @property
    def warnings(self) -> list[str]:
        return [*self.store.damage, *filter(None, [self.store.failure])]

    def configure(self, settings: Settings) -> None:
        self.limits = settings.limits
        if settings.terminal.store_contents != self.store.keep_contents:
            self.store.keep_contents = settings.terminal.store_contents
            background(self._apply_storage_setting())
        self._evict()

    async def _apply_storage_setting(self) -> None:
        await asyncio.gather(*(terminal.saver.save() for terminal in self))
        if not self.store.keep_contents:
            await asyncio.to_thread(self.store.remove_contents)

    async def start(self) -> None:
        survivors = await self.backend.start()
        restored = await asyncio.to_thread(self._restore, survivors)
        for parts, pty in sorted(restored, key=lambda pair: pair[0].record.created_at):
            self.add(parts, pty)
        self._ended = dict(sorted(self._ended.items(), key=lambda item: _ended_at(item[1])))
        for survivor in survivors:
            if survivor.handle not in self._terminals:
                self.store.damage.append(f"Nothing was stored of {survivor.handle}, so it cannot be served.")
        await asyncio.gather(*(terminal.finishing for terminal in self if terminal.finishing))
        self._evict()

    def _restore(self, survivors: list[Survivor]) -> list[tuple[Parts, Pty | None]]:
        records = self.store.load_records()
        if not self.store.keep_contents:
            self.store.remove_contents()
        restored: list[tuple[Parts, Pty | None]] = []
        for survivor in survivors:
            if parts := restore.from_keeper(
                survivor, records.pop(survivor.handle, None), self.store, self.limits
            ):
                restored.append((parts, survivor.pty))
        restored += [
            (restore.from_disk(record, self.store, self.limits), None) for record in records.values()
        ]
        self.store.launch_files.keep_only({survivor.handle for survivor in survivors})
        return restored

    def add(self, parts: Parts, pty: Pty | None) -> Terminal:
        handle = parts.record.handle
        terminal = Terminal(parts, pty, self.store, self.limits.input_bytes, self._changed)
        self._terminals[handle] = terminal
        self._announce("created", terminal)
        if pty:
            terminal.start()
        else:
            terminal.saver.assume_stored()
            self._ended[handle] = terminal
            self._without_pty.add(handle)
        return terminal

    def find(self, name: str) -> Terminal:
        """By handle, else by assigned title, else by a prefix of the handle."""
        if terminal := self._terminals.get(name):
            return terminal
        matches = [t for t in self if t.record.title == name] or [
            t for t in self if t.record.handle.startswith(name)
        ]
        if len(matches) == 1:
            return matches[0]
        if not matches:
            raise OrcaError("terminal_not_found", f"No terminal is called {name[:80]!r}. List them to see.")
        handles = ", ".join(t.record.handle for t in matches[:8]) + (", ..." if len(matches) > 8 else "")
        raise OrcaError("invalid_argument", f"{name[:80]!r} is ambiguous: it fits {handles}. Use a handle.")

    async def close(self, terminal: Terminal) -> None:
        await asyncio.shield(self._remove(terminal, "closed"))

    async def close_all(self) -> int:
        """Close every terminal, and return how many were running."""
        await self._finish_creating()
        running = self.running_count
        await asyncio.gather(*map(self.close, self))
        return running

    async def stop(self) -> None:
        self.stopping = True
        await self._finish_creating()
        endings = [*self._removals.values(), *(terminal.hand_over() for terminal in self)]
        for error in filter(None, await asyncio.gather(*endings, return_exceptions=True)):
            _log.error("a terminal was not left in order", exc_info=error)
        await self.backend.stop()

    async def _finish_creating(self) -> None:
        if self.creating:
            await asyncio.wait(self.creating)

    def _remove(self, terminal: Terminal, reason: str) -> asyncio.Task[None]:
        handle = terminal.record.handle
        if handle not in self._removals:
            self._terminals.pop(handle, None)
            self._ended.pop(handle, None)
            self._removals[handle] = background(self._discard(terminal, reason))
        return self._removals[handle]

    async def _discard(self, terminal: Terminal, reason: str) -> None:
        handle = terminal.record.handle
        try:
            # Eviction is ours, not the user's, so it leaves their background jobs alone.
            await terminal.discard(reason, end_processes=reason == "closed")
            if reason == "closed" and handle in self._without_pty:
                await self.backend.end_leftovers(handle)
        finally:
            self._without_pty.discard(handle)
            del self._removals[handle]
            self._announce("removed", terminal)

    def _changed(self, terminal: Terminal) -> None:
        handle = terminal.record.handle
        if handle in self._terminals:
            self._announce("updated", terminal)
            if not terminal.running and handle not in self._ended:
                self._ended[handle] = terminal
                self._evict()

    def _evict(self) -> None:
        while len(self._ended) > self.limits.exited_terminals and not self.stopping:
            self._remove(next(iter(self._ended.values())), "evicted")

    def _announce(self, kind: str, terminal: Terminal) -> None:
        for watcher in self.watchers:
            watcher(kind, terminal)


def _ended_at(terminal: Terminal) -> datetime:
    return terminal.record.exited_at or terminal.record.created_at
