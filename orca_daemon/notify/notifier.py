"""Following the terminals, and handing their news to each notifier unless someone is looking."""

import contextlib
import os
from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import Protocol

from orca_daemon.concurrency import Tasks
from orca_daemon.notify.audience import Audience
from orca_daemon.notify.command import run_command
from orca_daemon.notify.news import Calls, News, news_of
from orca_daemon.notify.outbox import DeliveryError, Outbox
from orca_daemon.notify.pushes import Pushes
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.notify import NotifyTestResult
from orca_daemon.protocol.streams import Changed
from orca_daemon.protocol.terminals import Terminal
from orca_daemon.protocol.withholding import for_scope
from orca_daemon.state.settings import NotifySettings

_TEST = News("test", "Orca", "Notifications work.", None)


class Source(Protocol):
    """The terminals, as a device that may only watch sees them."""

    def follow(self, watcher: Callable[[Changed], None]) -> Iterable[Terminal]: ...

    def unfollow(self, watcher: Callable[[Changed], None]) -> None: ...

    def runs_agent(self, handle: str) -> bool: ...


class Notifier:
    def __init__(self, source: Source, pushes: Pushes, settings: NotifySettings) -> None:
        self.audience = Audience(self._audience_gone)
        self.pushes = pushes
        self._source = source
        self._settings = settings
        self._tasks = Tasks()
        self._started = False
        self._argv: tuple[str, ...] = ()
        self._command: Outbox | None = None
        self._devices: dict[str, Outbox] = {}
        self._revoked: set[str] = set()  # they get no push, even if the file cannot be written
        # By handle. None while there is no notifier: describing every change is not free.
        self._calls: dict[str, Calls] | None = None
        self._held: dict[str, News] = {}  # it came while someone seemed to be looking
        pushes.on_change = self._rearrange

    def start(self, paired: Container[str]) -> None:
        for device in self.pushes.devices:
            if device not in paired:
                self.revoke(device)
        self._started = True
        self.configure(self._settings)

    async def stop(self) -> None:
        self._started = False
        self._rearrange()
        await self._tasks.close()
        await self.pushes.close()

    def configure(self, settings: NotifySettings) -> None:
        self._settings = settings
        self.pushes.listed_hosts = settings.push_hosts
        self._rearrange()

    def revoke(self, device: str) -> None:
        self._revoked.add(device)
        self._rearrange()
        self._tasks.start(self._forget(device))

    def warnings(self, names: dict[str, str]) -> list[str]:
        """`names` has the devices to report on, by id."""
        outboxes = [("notify.command", self._command)]
        outboxes += [(f"Push to {name!r}", self._devices.get(device)) for device, name in names.items()]
        return [f"{name} {outbox.trouble}." for name, outbox in outboxes if outbox and outbox.trouble]

    async def test(self, device: str, *, with_command: bool) -> NotifyTestResult:
        outboxes = {"push": self._devices.get(device), "command": self._command if with_command else None}
        if not any(outboxes.values()):
            raise OrcaError(
                "unsupported",
                "There is no notifier to test. Set notify.command, or turn pushes on in the UI.",
            )
        result = NotifyTestResult([], [])
        for name, outbox in outboxes.items():
            try:
                if outbox:
                    await outbox.try_once(_TEST)
                    result.delivered.append(name)
            except DeliveryError as error:
                result.warnings.append(f"The {name} failed: {error}.")
        return result

    async def _forget(self, device: str) -> None:
        with contextlib.suppress(OrcaError):  # the next start tries again
            await self.pushes.forget(device)

    def _rearrange(self) -> None:
        """Have one outbox for each notifier, and follow the terminals for as long as there is one."""
        argv = self._settings.command if self._started else ()
        if argv != self._argv:
            if self._command:
                self._command.close()
            self._argv = argv
            self._command = Outbox(partial(run_command, _expanded(argv)), self._tasks) if argv else None
        devices = self.pushes.devices - self._revoked if self._started else set()
        for device in self._devices.keys() - devices:
            self._devices.pop(device).close()
        for device in devices - self._devices.keys():
            self._devices[device] = Outbox(partial(self.pushes.send, device), self._tasks)

        if (self._command or self._devices) and self._calls is None:
            self._calls = {each.handle: Calls.of(each) for each in self._source.follow(self._on_change)}
        elif not (self._command or self._devices) and self._calls is not None:
            self._source.unfollow(self._on_change)
            self._calls = None
            self._held.clear()

    def _on_change(self, change: Changed) -> None:
        assert self._calls is not None
        terminal, handle = for_scope(change, "view").terminal, change.terminal.handle
        before, held = self._calls.pop(handle, Calls()), self._held.pop(handle, None)
        if change.kind == "removed":
            return
        now = self._calls[handle] = Calls.of(terminal)
        if now != before and (news := news_of(terminal, before, is_agent=self._source.runs_agent(handle))):
            if self.audience.attends(handle):
                self._held[handle] = news
            else:
                self._send(handle, news)
        elif held and now.still_include(held.kind):
            self._held[handle] = held

    def _audience_gone(self, handle: str, lapsed: bool) -> None:
        """Someone who leaves has seen the news. One whose look lapses may have gone before it came."""
        if (news := self._held.pop(handle, None)) and lapsed:
            self._send(handle, news)

    def _send(self, handle: str, news: News) -> None:
        if self._command:
            self._command.add(handle, news)
        looking = self.audience.devices_at(handle)
        for device, outbox in self._devices.items():
            if device not in looking:
                outbox.add(handle, news)


def _expanded(argv: tuple[str, ...]) -> tuple[str, ...]:
    """No shell is there to do this."""
    return os.path.expanduser(argv[0]), *argv[1:]
