"""`environments.json`: the CLI writes it with no daemon running, and the relay reads it."""

import msgspec

from orca_daemon.protocol.devices import Environment
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import read_versioned, write_private
from orca_daemon.protocol.local.home import Home

_VERSION = 1
_FILE = "environments.json"


class SavedEnvironment(Environment):
    token: str

    def public(self) -> Environment:
        return Environment(self.name, self.url, self.fingerprint, self.scope)


class _File(msgspec.Struct):
    version: int
    environments: list[SavedEnvironment]


def load_environments(home: Home) -> dict[str, SavedEnvironment]:
    stored = read_versioned(home.path(_FILE), _File, _VERSION)
    return {environment.name: environment for environment in stored.environments} if stored else {}


def store_environments(home: Home, environments: dict[str, SavedEnvironment]) -> None:
    write_private(home.path(_FILE), msgspec.json.encode(_File(_VERSION, list(environments.values()))))


def find_environment(home: Home, name: str) -> SavedEnvironment:
    environment = load_environments(home).get(name)
    if environment is None:
        raise OrcaError(
            "invalid_argument", f"No saved environment is named {name!r}. See `orca environment list`."
        )
    return environment
