"""TCP keepalive for a POST, which has no heartbeat and may be silent for hours."""

import contextlib
import socket
import sys

_OPTIONS = {
    "TCP_KEEPALIVE" if sys.platform == "darwin" else "TCP_KEEPIDLE": 30,  # seconds before the first probe
    "TCP_KEEPINTVL": 10,
    "TCP_KEEPCNT": 6,
}


def keep_alive(connection: socket.socket) -> None:
    """Keep routers from forgetting the connection, and end it when the host has vanished."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _OPTIONS.items():
        with contextlib.suppress(AttributeError, OSError):  # older Windows and Wine keep their own timing
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
