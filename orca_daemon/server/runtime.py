"""Everything that one running daemon holds."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial

from orca_daemon.access.codes import Codes
from orca_daemon.access.devices import Devices
from orca_daemon.access.tokens import load_identity
from orca_daemon.concurrency import Tasks
from orca_daemon.launch import LocalHost
from orca_daemon.notify.notifier import Notifier
from orca_daemon.notify.pushes import Pushes
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.terminals import Caller
from orca_daemon.server.addresses import Addresses
from orca_daemon.server.callers import Callers
from orca_daemon.server.remote_access import RemoteAccess
from orca_daemon.state.config import Config
from orca_daemon.state.projects import Projects
from orca_daemon.state.settings import Settings
from orca_daemon.terminals.pool import Pool


class Runtime:
    def __init__(self, home: Home, settings: Settings, remote: RemoteAccess, warnings: list[str]) -> None:
        self.home = home
        self.remote = remote
        self.warnings = warnings  # from starting up, and from the home's guard
        self.identity = load_identity(home, warnings)
        self.host = LocalHost(is_service=home.has_service)
        self.pool = Pool(home, settings)
        self.settings = Config(home.config_file, settings, self._configure)
        self.projects = Projects(home)
        self.callers = Callers()
        self.devices = Devices(home, self.cut_off)
        self.codes = Codes()
        self.desktop: Caller | None = None  # who last opened the UI. A browser cannot tell its own login
        self.notifier = Notifier(self.pool, Pushes(home), settings.notify)
        self.watchers: set[Callable[[str], None]] = set()  # each gets the topics of `host.changed`
        self.stopping = asyncio.Event()
        self.tasks = Tasks()  # joined before the pool stops
        warnings += self.projects.warnings + self.devices.warnings + self.notifier.pushes.warnings
        self.projects.on_change = partial(self.announce, "projects")
        self.devices.on_change = partial(self.announce, "devices")
        remote.on_change = partial(self.announce, "settings")

    @property
    def addresses(self) -> Addresses:
        return self.remote.addresses

    async def follow_settings(self) -> None:
        """Read the settings, and return once the listener follows them or has failed to."""
        try:
            await self.settings.load()
        finally:
            await self.tasks.complete(self._follow_listener())

    def files_changed(self) -> None:
        """The user edits the settings, and the CLI the environments, without telling the daemon."""

        async def read_settings() -> None:
            with contextlib.suppress(OrcaError):  # `status.get` reports it
                await self.settings.load()

        if not self.stopping.is_set():
            self.announce("environments")
            self.tasks.start(read_settings())

    def announce(self, topic: str) -> None:
        for watcher in self.watchers:
            watcher(topic)

    def cut_off(self, device: str) -> None:
        self.notifier.revoke(device)
        self.callers.revoke(device)

    def _configure(self, settings: Settings) -> None:
        self.pool.configure(settings)
        self.notifier.configure(settings.notify)
        self.tasks.start(self._follow_listener())
        self.announce("settings")

    async def _follow_listener(self) -> None:
        await self.remote.follow(lambda: self.settings.current.server)
