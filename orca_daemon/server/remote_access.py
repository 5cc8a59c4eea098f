"""The listener for other devices, which follows `server.listen` and `server.pairingAddress`."""

import asyncio
import contextlib
import logging
import socket
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, NamedTuple

from yarl import URL

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.server.addresses import Addresses, listener_url, pairing_url, parse_listen
from orca_daemon.server.listeners import Listeners, bind_tcp
from orca_daemon.state.settings import ServerSettings

if TYPE_CHECKING:
    from orca_daemon.access.tls import Tls

_log = logging.getLogger(__name__)


class Wanted(NamedTuple):
    listen: str | None
    pairing_address: str | None


class _Open(NamedTuple):
    listen: str
    host: str
    port: int
    socket: socket.socket
    tls: "Tls"


class RemoteAccess:
    def __init__(self, home: Home, local: URL, flags: Wanted, warnings: list[str]) -> None:
        """`flags` are those of `orca serve`, which override the settings."""
        self.addresses = Addresses(local, None, None)
        self.flags = flags
        self.failure: str | None = None  # why the settings are not in force
        self.on_change: Callable[[], None] = lambda: None
        self._home = home
        self._warnings = warnings
        self._open: _Open | None = None
        self._listeners: Listeners | None = None
        self._turn = asyncio.Lock()

    @property
    def tls(self) -> "Tls | None":
        return self._open.tls if self._open else None

    def open_at_start(self, settings: ServerSettings) -> None:
        """A bad flag is refused. A setting whose port is taken must not keep the terminals out of reach."""
        try:
            self._adopt(*self._prepare(self._wanted(settings), settings))
        except OrcaError as error:
            self._adopt(*self._prepare(self.flags, settings))
            self._fail(error)

    def close(self) -> None:
        if self._open:
            self._open.socket.close()

    async def serve(self, listeners: Listeners) -> None:
        self._listeners = listeners
        if self._open:
            await listeners.replace_remote((self._open.socket, self._open.tls.context))

    async def stop(self) -> None:
        """Change nothing from now on."""
        async with self._turn:
            self._listeners = None

    async def follow(self, settings: Callable[[], ServerSettings]) -> None:
        """Do as the settings say, or note why not. It also tries again after a failure."""
        async with self._turn:
            await self._follow(settings())

    async def renew_certificate(self, settings: ServerSettings) -> None:
        """Whoever is connected through the listener is cut off."""
        from orca_daemon.access.tls import discard_certificate

        async with self._turn:
            await asyncio.to_thread(discard_certificate, self._home, settings)
            if self._listeners and self._open:
                await self._close_listener(self._listeners)
                await self._apply(settings)

    @contextlib.asynccontextmanager
    async def changing(self, before: ServerSettings, after: ServerSettings) -> AsyncIterator[None]:
        """Put new settings in force, or refuse them, before the block stores them."""
        async with self._turn:
            try:
                await self._apply(after)
                yield
            except OrcaError:
                await self._follow(before)
                raise

    def _wanted(self, settings: ServerSettings) -> Wanted:
        listen, address = self.flags
        return Wanted(
            (settings.listen or "").strip() or None if listen is None else listen,
            (settings.pairing_address or "").strip() or None if address is None else address,
        )

    async def _follow(self, settings: ServerSettings) -> None:
        try:
            await self._apply(settings)
        except OrcaError as error:
            self._fail(error)

    def _fail(self, error: OrcaError) -> None:
        failure = f"server.listen and server.pairingAddress are not in force. {error.message}"
        if failure != self.failure:
            _log.warning("%s", failure)
        self.failure = failure

    async def _apply(self, settings: ServerSettings) -> None:
        if not self._listeners:
            return
        wanted, before = self._wanted(settings), self._open
        if before and wanted.listen not in (None, before.listen) and self._parse(wanted)[1] == before.port:
            await self._close_listener(self._listeners)  # the new listener needs this one's port
        if not any(wanted):  # the usual case, which needs no thread
            opened, addresses = self._prepare(wanted, settings)
        else:
            opened, addresses = await asyncio.to_thread(self._prepare, wanted, settings)
        if opened is not self._open:
            await self._listeners.replace_remote((opened.socket, opened.tls.context) if opened else None)
            _log.info("Other devices reach this daemon at %s", addresses.remote or "no address")
        self._adopt(opened, addresses)

    async def _close_listener(self, listeners: Listeners) -> None:
        await listeners.replace_remote(None)
        self._adopt(None, Addresses(self.addresses.local, None, None))

    def _adopt(self, opened: _Open | None, addresses: Addresses) -> None:
        changed = addresses != self.addresses
        self._open, self.addresses, self.failure = opened, addresses, None
        if changed:
            self.on_change()

    def _parse(self, wanted: Wanted) -> tuple[str, int]:
        return parse_listen(wanted.listen or "", self._listen_name)

    @property
    def _listen_name(self) -> str:
        return "server.listen" if self.flags.listen is None else "--listen"

    def _prepare(self, wanted: Wanted, settings: ServerSettings) -> tuple[_Open | None, Addresses]:
        """It blocks. The address is worked out anew each time, since a laptop moves between networks."""
        local = self.addresses.local
        name = "server.pairingAddress" if self.flags.pairing_address is None else "--pairing-address"

        def pairing(remote: URL | None) -> URL | None:
            text = wanted.pairing_address
            return remote if text is None else pairing_url(text, remote, name)

        if wanted.listen is None:
            return None, Addresses(local, None, pairing(None))
        opened = self._open
        if not opened or opened.listen != wanted.listen:
            from orca_daemon.access.tls import load_tls  # cryptography costs a local daemon time and memory

            host, port = self._parse(wanted)
            with contextlib.ExitStack() as unless_refused:
                bound = unless_refused.enter_context(bind_tcp(host, port, self._listen_name))
                port = bound.getsockname()[1]
                shown = pairing(listener_url(host, port))
                assert shown
                tls = load_tls(self._home, settings, str(shown.raw_host), self._warnings)
                unless_refused.pop_all()
            opened = _Open(wanted.listen, host, port, bound, tls)
        remote = listener_url(opened.host, opened.port)
        return opened, Addresses(local, remote, pairing(remote), opened.tls.fingerprint)
