"""`push.json`: the devices that have asked for pushes, and this host's key for signing them."""

import asyncio
import contextlib
import hashlib
import importlib
import socket
from collections.abc import Sequence

import msgspec
from yarl import URL

from orca_daemon.notify import push_address
from orca_daemon.notify.news import News
from orca_daemon.notify.outbox import DeliveryError
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.notify import PushState, PushSubscribeParams
from orca_daemon.state.records import Records


class _Entry(msgspec.Struct, rename="camel"):
    """Each device has a key pair of its own, so that forgetting the device forgets all of it."""

    private_key: str
    public_key: str
    subscription: PushSubscribeParams | None = None


async def _load_web_push() -> None:
    """In a thread, so that the `import` that follows does not hold the event loop."""
    await asyncio.to_thread(importlib.import_module, "orca_daemon.notify.web_push")


class Pushes(Records[_Entry]):
    """By device."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.path("push.json"), _Entry)
        self.listed_hosts: Sequence[str] = ()

    @property
    def devices(self) -> set[str]:
        return {device for device, entry in self._records.items() if entry.subscription}

    async def state(self, device: str) -> PushState:
        if device not in self.current:
            await _load_web_push()
            from orca_daemon.notify import web_push

            await self.change(lambda entries: entries.setdefault(device, _Entry(*web_push.new_key_pair())))
        entry = self.current[device]
        return PushState(entry.public_key, entry.subscription.endpoint if entry.subscription else None)

    async def subscribe(self, device: str, subscription: PushSubscribeParams) -> None:
        url = push_address.parse_endpoint(subscription.endpoint)
        await _load_web_push()
        from orca_daemon.notify import web_push

        web_push.check_keys(subscription.keys)
        if not push_address.is_listed(url, self.listed_hosts) and await asyncio.to_thread(_is_private, url):
            raise OrcaError("invalid_argument", f"Pushes cannot go there: {web_push.NOT_PUBLIC}.")
        await self.state(device)
        await self._set(device, subscription)

    async def unsubscribe(self, device: str) -> None:
        if device in self.devices:
            await self._set(device, None)

    async def forget(self, device: str) -> None:
        if device in self._records:
            await self.change(lambda entries: entries.pop(device, None))

    async def send(self, device: str, news: News) -> None:
        await _load_web_push()
        from orca_daemon.notify import web_push

        entry = self._records.get(device)
        if not (entry and (to := entry.subscription)):
            return
        handle = news.terminal.handle if news.terminal else None
        message = {"kind": news.kind, "title": news.title, "body": news.body, "terminal": handle}
        topic = hashlib.sha256(f"{entry.private_key} {handle}".encode()).hexdigest()[:32]
        url = push_address.parse_endpoint(to.endpoint)
        try:
            await web_push.send(
                url, to.keys, entry.private_key, msgspec.json.encode(message), topic, self.listed_hosts
            )
        except web_push.GoneError:
            if self._records.get(device) is entry:
                with contextlib.suppress(OrcaError):
                    await self._set(device, None)
            raise DeliveryError("the browser has given its subscription up") from None

    async def _set(self, device: str, subscription: PushSubscribeParams | None) -> None:
        def edit(entries: dict[str, _Entry]) -> None:
            if device in entries:  # it may have been revoked meanwhile
                entries[device] = msgspec.structs.replace(entries[device], subscription=subscription)

        await self.change(edit)


def _is_private(url: URL) -> bool:
    """An early refusal, for the user's sake. What protects the network is the check of each connection."""
    try:
        found = socket.getaddrinfo(url.raw_host, url.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return False
    own = push_address.own_networks()
    return not all(push_address.is_public(str(address[4][0]), own) for address in found)
