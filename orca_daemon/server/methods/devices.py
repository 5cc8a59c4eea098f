"""`pairing.create`, `ui.link`, `device.*` and `environment.list`."""

import asyncio

from orca_daemon.protocol import devices as wire
from orca_daemon.protocol.base import Params
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.environments import load_environments
from orca_daemon.protocol.local.files import DamagedFileError
from orca_daemon.protocol.pairing_code import PairingCode
from orca_daemon.server import ui
from orca_daemon.server.call import Call, Handler


def _qr(text: str) -> list[str]:
    import segno  # slow to import, and seldom needed

    return ["".join(map(str, row)) for row in segno.make_qr(text, error="l").matrix]


async def create_pairing(call: Call, params: wire.PairingParams) -> wire.Pairing:
    addresses = call.runtime.addresses
    if addresses.pairing is None:
        raise OrcaError(
            "unsupported",
            "No other device can reach this daemon. Run `orca stop`, then "
            "`orca serve --listen 0.0.0.0:6769`, or give --pairing-address for a proxy or tunnel.",
        )
    secret, expires_at = call.runtime.codes.create(params.scope)
    code = PairingCode(secret, str(addresses.pairing), addresses.fingerprint).encode()
    url = f"{addresses.pairing}/#code={code}"
    return wire.Pairing(url, expires_at, code, await asyncio.to_thread(_qr, url))


async def link_ui(call: Call, params: Params) -> wire.Link:
    if reason := ui.missing_reason():
        raise OrcaError("unsupported", reason)
    secret, expires_at = call.runtime.codes.create("owner")
    return wire.Link(f"{call.runtime.addresses.local}/#code={secret}", expires_at)


async def list_devices(call: Call, params: Params) -> wire.DeviceList:
    return wire.DeviceList(list(call.runtime.devices.current.values()))


async def revoke(call: Call, params: wire.RevokeParams) -> wire.DeviceResult:
    device = await call.runtime.devices.revoke(params.device, spare=call.credential_id)
    if device.id == call.credential_id:  # a browser that signs itself out gets its answer first
        call.after_reply.append(lambda: call.runtime.callers.revoke(device.id))
    return wire.DeviceResult(device)


async def list_environments(call: Call, params: Params) -> wire.EnvironmentList:
    try:
        saved = await asyncio.to_thread(load_environments, call.runtime.home)
    except DamagedFileError as error:
        call.runtime.warnings.append(error.message)
        raise
    return wire.EnvironmentList([environment.public() for environment in saved.values()])


HANDLERS: dict[str, Handler] = {
    "pairing.create": create_pairing,
    "ui.link": link_ui,
    "device.list": list_devices,
    "device.revoke": revoke,
    "environment.list": list_environments,
}
