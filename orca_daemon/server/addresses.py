"""Where the daemon listens, and where it tells devices to reach it."""

import ipaddress
import re
import socket
from typing import NamedTuple

import psutil
from yarl import URL

from orca_daemon.protocol.errors import OrcaError

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})


class Addresses(NamedTuple):
    local: URL
    remote: URL | None  # the TLS listener
    pairing: URL | None  # what a pairing code carries
    fingerprint: str | None = None


def split_authority(text: str) -> tuple[str, int | None] | None:
    """Read `HOST`, `HOST:PORT` or `[IPV6]:PORT`. None if it is none of those."""
    match = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?", text.strip().lower(), re.ASCII)
    if match is None or int(match[3] or 0) > 65535:
        return None
    return match[1] or match[2], int(match[3]) if match[3] else None


def parse_listen(text: str, name: str = "--listen") -> tuple[str, int]:
    host, port = split_authority(text) or ("", None)
    if port is None:
        raise OrcaError("invalid_argument", f"{name} takes HOST:PORT, such as 0.0.0.0:6769; got {text!r}.")
    return host, port


def listener_url(host: str, port: int) -> URL:
    """Nothing can connect to a wildcard, so that becomes this machine's address on its network."""
    if host in ("0.0.0.0", "::"):
        host = _network_address()
    return URL.build(scheme="https", host=host, port=port)


def _network_address() -> str:
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    for name, addresses in psutil.net_if_addrs().items():
        for address in addresses:
            if name in up and address.family == socket.AF_INET:
                ip = ipaddress.ip_address(address.address)
                if not ip.is_loopback and not ip.is_link_local:
                    return address.address
    return "127.0.0.1"


def pairing_url(text: str, listener: URL | None, name: str = "--pairing-address") -> URL:
    """Read a pairing address. A bare host gets the listener's port, and a URL its scheme's."""
    scheme, _, authority = text.strip().rstrip("/").rpartition("://")
    host, port = split_authority(authority) or ("", None)
    scheme = scheme.lower()
    if not host or port == 0 or scheme not in ("", "https", "http"):
        raise OrcaError(
            "invalid_argument",
            f"{name} takes HOST, HOST:PORT or https://HOST[:PORT], with no path; got {text!r}.",
        )
    if scheme == "http" and (listener or host not in LOOPBACK_NAMES):
        raise OrcaError(
            "invalid_argument",
            f"{name} must be https, or tokens would cross the network unencrypted. Only the local "
            "end of a tunnel to the loopback port, such as http://127.0.0.1:16768, may be http.",
        )
    if listener and not scheme and port is None:
        port = listener.port
    return URL.build(scheme=scheme or "https", host=host, port=port)
