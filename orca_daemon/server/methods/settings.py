"""`settings.*`."""

import asyncio

import msgspec

from orca_daemon.launch import check_default_shell
from orca_daemon.protocol.base import Params
from orca_daemon.protocol.hosts import SettingsResult, SettingsSetParams
from orca_daemon.server.call import Call, Handler

_READ_AT_START = ("server.tlsCertificate", "server.tlsKey")


async def get(call: Call, params: Params) -> SettingsResult:
    config = call.runtime.settings
    return SettingsResult(msgspec.to_builtins(await config.load()), config.path, [])


async def set_one(call: Call, params: SettingsSetParams) -> SettingsResult:
    if params.key == "terminal.shell" and isinstance(params.value, str):
        await asyncio.to_thread(check_default_shell, params.value, call.runtime.host)
    config = call.runtime.settings
    settings = await config.set(params.key, params.value)
    warnings = (
        [f"{params.key} takes effect when the daemon restarts."] if params.key in _READ_AT_START else []
    )
    return SettingsResult(msgspec.to_builtins(settings), config.path, warnings)


HANDLERS: dict[str, Handler] = {"settings.get": get, "settings.set": set_one}
