"""`settings.*`."""

import asyncio

import msgspec

from orca_daemon.launch import check_default_shell
from orca_daemon.protocol.base import Params
from orca_daemon.protocol.hosts import SettingsResult, SettingsSetParams
from orca_daemon.server.call import Call, Handler
from orca_daemon.server.runtime import Runtime
from orca_daemon.state.settings import Settings

_READ_AT_START = ("server.tlsCertificate", "server.tlsKey")
_OF_THE_LISTENER = {"server.listen": "listen", "server.pairingAddress": "pairing_address"}


def _result(call: Call, settings: Settings, warnings: list[str]) -> SettingsResult:
    sections = msgspec.to_builtins(settings)
    if call.scope != "owner":
        del sections["notify"]["command"]  # it may hold a secret
    return SettingsResult(sections, call.runtime.settings.path, warnings)


async def get(call: Call, params: Params) -> SettingsResult:
    return _result(call, await call.runtime.settings.load(), [])


async def set_one(call: Call, params: SettingsSetParams) -> SettingsResult:
    runtime, key, value = call.runtime, params.key, params.value
    if key == "terminal.shell" and isinstance(value, str):
        await asyncio.to_thread(check_default_shell, value, runtime.host)
    warnings = [f"{key} takes effect when the daemon restarts."] if key in _READ_AT_START else []
    if (field := _OF_THE_LISTENER.get(key)) and isinstance(value, str | None):
        if getattr(runtime.remote.flags, field) is not None:
            warnings.append(
                f"This daemon was started with --{field.replace('_', '-')}, which overrides {key}."
            )
        return _result(call, await runtime.tasks.complete(_set_listener(runtime, key, value)), warnings)
    return _result(call, await runtime.settings.set(key, value), warnings)


async def _set_listener(runtime: Runtime, key: str, value: str | None) -> Settings:
    before = runtime.settings.current.server
    async with runtime.remote.changing(
        before, msgspec.structs.replace(before, **{_OF_THE_LISTENER[key]: value})
    ):
        return await runtime.settings.set(key, value)


HANDLERS: dict[str, Handler] = {"settings.get": get, "settings.set": set_one}
