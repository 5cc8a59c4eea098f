"""Paired devices and signed-in browsers, stored under the digests of their tokens."""

import contextlib
import logging
import secrets
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import msgspec

from orca_daemon.access.tokens import digest, new_token
from orca_daemon.protocol.devices import Device, PairResponse
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.state.records import Records

MAX_DEVICES = 256
MAX_BROWSERS = 16
# A use is stored at most this often, so that a script's calls do not each cost a write.
USE_STORED_EVERY = timedelta(minutes=1)

log = logging.getLogger(__name__)


class Devices(Records[Device]):
    def __init__(self, home: Home, on_removed: Callable[[str], None]) -> None:
        super().__init__(home.path("devices.json"), Device)
        self._on_removed = on_removed
        self._uses_stored_at: datetime | None = None
        self._unstored_uses = False

    @property
    def names(self) -> dict[str, str]:
        """By id."""
        return {device.id: device.name for device in self._records.values()}

    def find(self, token: str) -> Device | None:
        return self.current.get(digest(token))

    def note_use(self, device: Device) -> None:
        first_use = device.last_used_at is None
        now = device.last_used_at = datetime.now(UTC)
        self._unstored_uses = True
        if first_use or self._uses_stored_at is None or abs(now - self._uses_stored_at) > USE_STORED_EVERY:
            self._uses_stored_at = now
            self._tasks.start(self._store_uses())

    async def close(self) -> None:
        await self._store_uses()
        await super().close()

    async def _store_uses(self) -> None:
        if self._unstored_uses:
            self._unstored_uses = False
            with contextlib.suppress(OrcaError):  # a full disk must not lock devices out
                await self.change(lambda devices: None)

    async def add(self, name: str, scope: str) -> PairResponse:
        token = new_token()
        device = Device(secrets.token_hex(6), name, scope, datetime.now(UTC), None)

        def edit(devices: dict[str, Device]) -> list[Device]:
            browsers = [key for key, other in devices.items() if other.scope == "owner"]
            if scope != "owner" and len(devices) - len(browsers) >= MAX_DEVICES:
                raise OrcaError(
                    "limit_exceeded", f"The limit is {MAX_DEVICES} paired devices. Revoke one first."
                )
            devices[digest(token)] = device
            # Every `orca ui` signs a browser in and few sign out, so the longest unused makes room.
            if scope == "owner" and len(browsers) >= MAX_BROWSERS:
                return [
                    devices.pop(min(browsers, key=lambda k: devices[k].last_used_at or devices[k].created_at))
                ]
            return []

        await self._tasks.complete(self._change_and_cut(edit))
        log.info("Device %s was paired with scope %s", device.id, scope)
        return PairResponse(token, device)

    async def rename(self, id_or_name: str, name: str) -> Device:
        def edit(devices: dict[str, Device]) -> Device:
            key = _key_of(devices, id_or_name)
            devices[key] = msgspec.structs.replace(devices[key], name=name)
            return devices[key]

        return await self.change(edit)

    async def revoke(self, id_or_name: str, *, spare: str) -> Device:
        """The device is cut off at once, unless its id is `spare`: one that revokes itself gets its reply."""

        def edit(devices: dict[str, Device]) -> list[Device]:
            return [devices.pop(_key_of(devices, id_or_name))]

        (device,) = await self._tasks.complete(self._change_and_cut(edit, spare))
        return device

    async def _change_and_cut(
        self, edit: Callable[[dict[str, Device]], list[Device]], spare: str = ""
    ) -> list[Device]:
        removed = await self.change(edit)
        for device in removed:
            log.info("Device %s was revoked", device.id)
            if device.id != spare:
                self._on_removed(device.id)
        return removed


def _key_of(devices: dict[str, Device], id_or_name: str) -> str:
    keys = [key for key, device in devices.items() if device.id == id_or_name]
    keys = keys or [key for key, device in devices.items() if device.name == id_or_name]
    if len(keys) != 1:
        problem = "Several devices are named" if keys else "No device has the id or name"
        raise OrcaError("invalid_argument", f"{problem} {id_or_name!r}. Give an id from `orca device list`.")
    return keys[0]
