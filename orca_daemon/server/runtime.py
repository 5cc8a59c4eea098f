"""Everything that one running daemon holds."""

import asyncio

from orca_daemon.access.codes import Codes
from orca_daemon.access.devices import Devices
from orca_daemon.access.tokens import load_identity
from orca_daemon.concurrency import Tasks
from orca_daemon.launch import LocalHost
from orca_daemon.protocol.local.home import Home
from orca_daemon.server.addresses import Addresses
from orca_daemon.server.callers import Callers
from orca_daemon.state.config import Config
from orca_daemon.state.projects import Projects
from orca_daemon.state.settings import Settings
from orca_daemon.terminals.pool import Pool


class Runtime:
    def __init__(self, home: Home, settings: Settings, addresses: Addresses, warnings: list[str]) -> None:
        self.home = home
        self.addresses = addresses
        self.warnings = warnings  # from starting up, and from the home's guard
        self.identity = load_identity(home, warnings)
        self.host = LocalHost(is_service=home.has_service)
        self.pool = Pool(home, settings)
        self.settings = Config(home.config_file, settings, self.pool.configure)
        self.projects = Projects(home)
        self.callers = Callers()
        self.devices = Devices(home, self.callers.revoke)
        self.codes = Codes()
        self.stopping = asyncio.Event()
        self.tasks = Tasks()  # joined before the pool stops
        warnings += self.projects.warnings + self.devices.warnings
