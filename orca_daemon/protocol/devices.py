"""Pairing, paired devices and saved environments."""

from datetime import datetime
from typing import Annotated, Literal

from orca_daemon.protocol.base import Name, Params, Result, doc
from orca_daemon.protocol.terminals import Caller


class PairingParams(Params):
    scope: Literal["view", "control"] = "control"
    name: Annotated[Name | None, doc("For the device. It wins over the name that the device gives.")] = None


class WithdrawParams(Params):
    code: Annotated[str, doc("A code or link from `pairing.create` or `ui.link`.")]


class WithdrawResult(Result):
    withdrawn: Annotated[bool, doc("False if it had been used, or had expired.")]


class LinkParams(Params):
    caller: Annotated[Caller | None, doc("Its login variables go to the terminals of local browsers.")] = None


class Link(Result):
    url: Annotated[str, doc("Opens the web UI. The one-time code is in its fragment, as `#code=`.")]
    expires_at: datetime


class Authority(Result):
    """What a phone installs in order to trust the daemon's own certificate."""

    url: str
    sha256: Annotated[str, doc("Of that file, in hex. Compare it with what the phone shows.")]


class Pairing(Link):
    code: Annotated[str, doc("Works once. It carries the address and the certificate's fingerprint.")]
    qr: Annotated[list[str], doc("The QR code of `url`, without margin: rows of `1` (dark) and `0`.")]
    authority: Annotated[Authority | None, doc("Null if there is none that would help.")] = None
    warnings: list[str] = []


class PairRequest(Params):
    """The body of `POST /pair`."""

    code: str
    name: Annotated[Name | None, doc("How `device.list` shows the device.")] = None


class Device(Result):
    """A paired device."""

    id: str
    name: str
    scope: Annotated[str, doc("`view`, `control`, or `owner` for a browser that `orca ui` signed in.")]
    created_at: datetime
    last_used_at: datetime | None


class PairResponse(Result):
    """The answer to `POST /pair`."""

    token: str
    device: Device


class DeviceList(Result):
    devices: list[Device]


class RevokeParams(Params):
    device: Annotated[Name, doc("An id, or a name that only one device has.")]


class DeviceRenameParams(RevokeParams):
    name: Name


class DeviceResult(Result):
    device: Device


class Environment(Result):
    """Another machine's daemon that this one has paired with."""

    name: str
    url: str
    fingerprint: Annotated[str | None, doc("SHA-256 of the pinned certificate, in hex.")]
    scope: str


class EnvironmentList(Result):
    environments: list[Environment]


class EnvironmentParams(Params):
    name: Name


class EnvironmentAddParams(EnvironmentParams):
    pairing_code: Annotated[str, doc("The code or link from the other machine's `orca pair`.")]
    device_name: Annotated[Name | None, doc("How that host lists this one. Default: its host name.")] = None


class EnvironmentResult(Result):
    environment: Environment
