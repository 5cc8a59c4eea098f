"""Where a push may go. A device chooses the address, so it must not lead to this machine or its network."""

import ipaddress
from collections.abc import Iterable, Sequence

import psutil
from yarl import URL

from orca_daemon.protocol.errors import OrcaError

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network

_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def parse_endpoint(text: str) -> URL:
    try:
        url = URL(text.strip())
        if url.scheme == "https" and url.raw_host and url.port and "@" not in url.raw_authority:
            return url
    except ValueError:
        pass
    raise OrcaError("invalid_argument", "A push endpoint must be an https:// address with no user name.")


def is_listed(url: URL, hosts: Sequence[str]) -> bool:
    """An entry with no port stands for every port of its host."""
    listed = {entry.strip().lower() for entry in hosts}
    return bool(listed & {url.host_subcomponent, f"{url.host_subcomponent}:{url.port}"})


def own_networks() -> list[Network]:
    """Those that this machine is on. With IPv6, a home network has addresses that look public."""
    networks = []
    for addresses in psutil.net_if_addrs().values():
        for address in addresses:
            if (ip := _parse(address.address)) is not None:
                mask = _parse(address.netmask or "")
                bits = int(mask).bit_count() if mask else 64 if ip.version == 6 else 32
                networks.append(ipaddress.ip_network((ip.packed, bits), strict=False))
    return networks


def is_public(text: str, own: Iterable[Network]) -> bool:
    ip = _parse(text)
    if isinstance(ip, ipaddress.IPv6Address):
        # These carry an IPv4 address, which is where a connection ends up.
        if inner := ip.ipv4_mapped or ip.sixtofour:
            ip = inner
        elif ip in _NAT64:
            ip = ipaddress.IPv4Address(ip.packed[-4:])
        elif ip not in _GLOBAL_UNICAST:
            return False
    return ip is not None and ip.is_global and not ip.is_multicast and not any(ip in net for net in own)


def _parse(text: str) -> Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
