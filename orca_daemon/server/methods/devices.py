"""`pairing.*`, `ui.link`, `device.*` and `environment.*`."""

import asyncio
import contextlib
import hashlib
from collections.abc import Callable

from orca_daemon.calling import pairing
from orca_daemon.protocol import devices as wire
from orca_daemon.protocol.base import Params, Result
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.environments import SavedEnvironment, load_environments
from orca_daemon.protocol.local.files import DamagedFileError
from orca_daemon.protocol.pairing_code import PairingCode, secret_of
from orca_daemon.protocol.wire import AUTHORITY_PATH, USUAL_LISTENER
from orca_daemon.server import ui
from orca_daemon.server.call import Call, Handler


def _qr(text: str) -> list[str]:
    import segno  # slow to import, and seldom needed

    return ["".join(map(str, row)) for row in segno.make_qr(text, error="l").matrix]


async def create_pairing(call: Call, params: wire.PairingParams) -> wire.Pairing:
    with contextlib.suppress(OrcaError):  # the last good settings hold
        await call.runtime.follow_settings()
    addresses = call.runtime.addresses
    if addresses.pairing is None:
        if failure := call.runtime.remote.failure:
            raise OrcaError("unsupported", f"No other device can reach this daemon: {failure}")
        remedy = (
            f"`orca settings set server.listen {USUAL_LISTENER}` opens it to paired devices on your network. "
            "For a proxy or a tunnel, set server.pairingAddress."
        )
        raise OrcaError(
            "unsupported", f"No other device can reach this daemon. {remedy}", reason="not_listening"
        )
    secret, expires_at = call.runtime.codes.create(params.scope, params.name)
    code = PairingCode(secret, str(addresses.pairing), addresses.fingerprint).encode()
    url = f"{addresses.pairing}/#code={code}"
    tls, authority, warnings = call.runtime.remote.tls, None, []
    if tls and (fault := tls.why_untrusted(str(addresses.pairing.raw_host))):
        warnings.append(
            f"The daemon's certificate {fault}. Computers pair all the same, but a phone's browser may "
            "fail to connect. `orca pair --new-certificate` replaces it."
        )
    elif tls and (file := tls.authority):
        authority = wire.Authority(f"{addresses.pairing}{AUTHORITY_PATH}", hashlib.sha256(file).hexdigest())
    return wire.Pairing(url, expires_at, code, await asyncio.to_thread(_qr, url), authority, warnings)


async def renew_certificate(call: Call, params: Params) -> Result:
    runtime = call.runtime
    settings = await runtime.settings.load()
    await runtime.tasks.complete(runtime.remote.renew_certificate(settings.server))
    return Result()


async def withdraw(call: Call, params: wire.WithdrawParams) -> wire.WithdrawResult:
    try:
        secret = secret_of(params.code)
    except OrcaError as error:  # its code would tell a client that its own token is bad
        raise OrcaError("invalid_argument", error.message) from None
    return wire.WithdrawResult(call.runtime.codes.withdraw(secret))


async def link_ui(call: Call, params: wire.LinkParams) -> wire.Link:
    if reason := ui.missing_reason():
        raise OrcaError("unsupported", reason)
    secret, expires_at = call.runtime.codes.create("owner")
    call.runtime.desktop = params.caller or call.runtime.desktop
    return wire.Link(f"{call.runtime.addresses.local}/#code={secret}", expires_at)


async def list_devices(call: Call, params: Params) -> wire.DeviceList:
    return wire.DeviceList(list(call.runtime.devices.current.values()))


async def rename(call: Call, params: wire.DeviceRenameParams) -> wire.DeviceResult:
    return wire.DeviceResult(await call.runtime.devices.rename(params.device, params.name))


async def revoke(call: Call, params: wire.RevokeParams) -> wire.DeviceResult:
    device = await call.runtime.devices.revoke(params.device, spare=call.credential_id)
    if device.id == call.credential_id:  # a browser that signs itself out gets its answer first
        call.after_reply.append(lambda: call.runtime.cut_off(device.id))
    return wire.DeviceResult(device)


async def list_environments(call: Call, params: Params) -> wire.EnvironmentList:
    try:
        saved = await asyncio.to_thread(load_environments, call.runtime.home)
    except DamagedFileError as error:
        call.runtime.warnings.append(error.message)
        raise
    return wire.EnvironmentList([environment.public() for environment in saved.values()])


async def _change_environments(call: Call, change: Callable[[], SavedEnvironment]) -> wire.EnvironmentResult:
    try:
        saved = await call.share.run_in_thread(lambda: change)
    except OrcaError as error:
        # These are about the other host. Passed on, they would seem to be about the caller's connection.
        if error.code in ("unauthorized", "forbidden"):
            raise OrcaError("invalid_argument", error.message) from None
        raise
    call.runtime.announce("environments")
    return wire.EnvironmentResult(saved.public())


async def add_environment(call: Call, params: wire.EnvironmentAddParams) -> wire.EnvironmentResult:
    home, code = call.runtime.home, params.pairing_code
    return await _change_environments(
        call, lambda: pairing.add_environment(home, params.name, code, params.device_name)
    )


async def remove_environment(call: Call, params: wire.EnvironmentParams) -> wire.EnvironmentResult:
    return await _change_environments(
        call, lambda: pairing.remove_environment(call.runtime.home, params.name)
    )


HANDLERS: dict[str, Handler] = {
    "pairing.create": create_pairing,
    "certificate.renew": renew_certificate,
    "pairing.withdraw": withdraw,
    "ui.link": link_ui,
    "device.list": list_devices,
    "device.rename": rename,
    "device.revoke": revoke,
    "environment.list": list_environments,
    "environment.add": add_environment,
    "environment.remove": remove_environment,
}
