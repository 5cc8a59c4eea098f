"""The UI, and the listener for other devices."""

import http.client
import ipaddress
import socket
import ssl
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from orca_cli.context import Context
from orca_cli.doctor.finding import Finding
from orca_daemon.calling import one_shot
from orca_daemon.calling.target import CONNECT_SECONDS, browsers_target


def ui(context: Context) -> Iterator[Finding]:
    target = context.named_target or browsers_target(context.home)
    url = urlsplit(target.url)
    connection = http.client.HTTPConnection(url.netloc)
    connection.sock = one_shot.connect(target)
    try:
        connection.request("GET", f"{url.path}/")
        with connection.getresponse() as response:
            status, text = response.status, response.read(2000).decode(errors="replace")
    finally:
        connection.close()
    if status == 200:
        yield Finding("ui", "ok", f"Served at {target.url}. `orca ui` opens it")
    else:  # a daemon with no UI answers with the way to get one
        yield Finding("ui", "fault", f"{target.url} answers with status {status}.", text)


def listener(status: dict[str, Any]) -> Iterator[Finding]:
    """If it was asked for and could not start, that is among the daemon's warnings."""
    if not (address := status["remoteUrl"]):
        yield Finding(
            "listener", "ok", "Off, so no other device can connect. `orca pair` offers to turn it on"
        )
        return
    url = urlsplit(address)
    try:
        peer = _greet(url.hostname, url.port or (443 if url.scheme == "https" else 80), url.scheme == "https")
    except OSError as error:
        remedy = "Check the setting server.pairingAddress, the proxy if there is one, and the firewall."
        yield Finding("listener", "fault", f"{address} cannot be reached from here: {error}.", remedy)
        return
    if ipaddress.ip_address(peer).is_loopback:
        remedy = "Use a tunnel, or run `orca settings set server.listen 0.0.0.0`."
        yield Finding("listener", "note", f"Only this machine can reach {address}.", remedy)
    else:
        yield Finding("listener", "ok", f"{address} answers")


def _greet(host: str, port: int, tls: bool) -> str:
    """Return the address that answered. Nothing is sent, so whose certificate it has does not matter."""
    with socket.create_connection((host, port), CONNECT_SECONDS) as connection:
        peer: str = connection.getpeername()[0]
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            context.wrap_socket(connection, server_hostname=host).close()
    return peer
