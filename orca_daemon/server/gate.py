"""Who may call: the Host, Origin and token checks."""

import contextlib
import socket

from aiohttp import web

from orca_daemon.access.tokens import digest
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import TOKEN_SUBPROTOCOL_PREFIX
from orca_daemon.server.addresses import LOOPBACK_NAMES, split_authority
from orca_daemon.server.callers import OWNER, Credential
from orca_daemon.server.peer import Peer
from orca_daemon.server.runtime import Runtime

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via")


def _host(request: web.Request) -> tuple[str, int | None]:
    return split_authority(request.headers.get("Host", "")) or ("", None)


def is_local(request: web.Request) -> bool:
    """A proxy connects from loopback too, but its Host or the headers that it adds give it away."""
    return (
        not Peer.of(request).listener.remote
        and _host(request)[0] in LOOPBACK_NAMES
        and not any(name in request.headers for name in _PROXY_HEADERS)
    )


def _host_allowed(runtime: Runtime, request: web.Request) -> bool:
    """Only the name counts: DNS rebinding needs a foreign name, and a tunnel changes the port."""
    name = _host(request)[0]
    if name in LOOPBACK_NAMES:
        return True
    addresses = runtime.addresses
    names = {url.raw_host for url in (addresses.remote, addresses.pairing) if url}
    names.update(
        host[0] for host in map(split_authority, runtime.settings.current.server.allowed_hosts) if host
    )
    if Peer.of(request).listener.remote:
        machine = socket.gethostname().lower()
        own_address = request.get_extra_info("sockname", ("",))[0].removeprefix("::ffff:")
        names.update((machine, f"{machine}.local", own_address))
    return bool(name) and name in names


def _origin_allowed(runtime: Runtime, request: web.Request) -> bool:
    origin = request.headers.get("Origin")
    if origin is None:
        return True
    scheme, _, authority = origin.lower().partition("://")
    if scheme in ("http", "https") and (page := split_authority(authority)):
        name, port = _host(request)
        if page == (name, port) or (page[1] == port and {page[0], name} <= LOOPBACK_NAMES):
            return True
    listed = [*runtime.settings.current.server.allowed_origins, *filter(None, [runtime.addresses.pairing])]
    return origin.lower().rstrip("/") in (str(entry).strip().lower().rstrip("/") for entry in listed)


async def check_site(runtime: Runtime, request: web.Request) -> None:
    for allowed, header in ((_host_allowed, "Host"), (_origin_allowed, "Origin")):
        if allowed(runtime, request):
            continue
        with contextlib.suppress(OrcaError):
            await runtime.settings.load()  # it may just have been added by hand
        if not allowed(runtime, request):
            raise OrcaError(
                "forbidden",
                f"This {header} is not allowed. If it is yours, add it to server.allowed{header}s.",
            )


def _token(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    for offer in ",".join(request.headers.getall("Sec-WebSocket-Protocol", ())).split(","):
        if offer.strip().startswith(TOKEN_SUBPROTOCOL_PREFIX):
            return offer.strip().removeprefix(TOKEN_SUBPROTOCOL_PREFIX)
    return ""


def authenticate(runtime: Runtime, request: web.Request) -> Credential:
    token = _token(request)
    if not token:
        raise OrcaError("unauthorized", "A token is needed. Send it as `Authorization: Bearer TOKEN`.")
    local = is_local(request)
    if local and digest(token) == digest(runtime.identity.token):
        return OWNER
    device = runtime.devices.find(token)
    if device and (local or device.scope != "owner"):
        runtime.devices.note_use(device)
        return Credential(device.id, device.scope)
    # One answer for all, so that the network cannot be used to try out an owner's token.
    hint = "" if local else " The owner's token works only on the daemon's own machine."
    raise OrcaError(
        "unauthorized", f"The token is wrong or has been revoked. Pair again with `orca pair`.{hint}"
    )
