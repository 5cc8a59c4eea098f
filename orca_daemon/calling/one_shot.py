"""One call as one blocking POST, on a connection of its own.

`http.client` would do, but importing it takes longer than all the rest of a one-shot CLI call.
"""

from __future__ import annotations

import io
import json
import socket
import sys

from orca_daemon.calling.failures import http_error, not_connected, outcome_unknown, rpc_error
from orca_daemon.calling.target import CONNECT_SECONDS, Target
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ANSWER_SECONDS = 60.0
_MAX_LINE = 65536


def connect(target: Target) -> socket.socket:
    """Connect and check the certificate. Nothing has been sent when this raises."""
    try:
        return connect_unix(target.socket_path) if target.socket_path else _connect_tcp(target)
    except OSError as error:
        raise not_connected(target.address, error) from None
    except ValueError as error:
        raise OrcaError("invalid_argument", f"{target.url} is not a usable address: {error}.") from None


def connect_unix(path: str) -> socket.socket:
    if sys.platform == "win32":
        raise OSError("Windows has no Unix sockets")
    # It stays blocking: with a timeout, a full backlog fails at once and would look like no daemon.
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    return connection


def _connect_tcp(target: Target) -> socket.socket:
    from urllib.parse import urlsplit

    from orca_daemon.protocol.local.keepalive import keep_alive

    url = urlsplit(target.url)
    if not url.hostname:
        raise ValueError("it names no host")
    port = url.port if url.port is not None else 443 if target.tls else 80
    connection = socket.create_connection((url.hostname, port), CONNECT_SECONDS)
    keep_alive(connection)
    if not target.tls:
        return connection

    import ssl

    from orca_daemon.calling.pinning import pinned_context

    context = pinned_context(target.fingerprint) if target.fingerprint else ssl.create_default_context()
    return context.wrap_socket(connection, server_hostname=url.hostname)


def call(target: Target, request: bytes, timeout: float = ANSWER_SECONDS) -> Any:
    """Send an encoded JSON-RPC request, and return its result."""
    if sys.platform == "win32":  # elsewhere the import would only slow each command down
        from orca_daemon.calling.threads import interruptibly

        reply = interruptibly(lambda: post(target, "/rpc", request, timeout))
    else:
        reply = post(target, "/rpc", request, timeout)
    if "result" not in reply:
        raise http_error(target.url, 200)
    return reply["result"]


def post(target: Target, path: str, body: bytes, timeout: float = ANSWER_SECONDS) -> dict[str, Any]:
    """Return the JSON object that answers, or raise the error that it carries."""
    authority, slash, prefix = target.url.partition("://")[2].partition("/")
    headers = {
        "Host": authority,
        "Content-Type": "application/json",
        "Content-Length": len(body),
        "Connection": "close",
        **target.headers,
    }
    head = f"POST {slash}{prefix}{path} HTTP/1.1\r\n" + "".join(f"{k}: {v}\r\n" for k, v in headers.items())
    with connect(target) as connection, connection.makefile("rb") as stream:
        connection.settimeout(timeout)
        try:
            _send(connection, f"{head}\r\n".encode() + body)
            status, content = _read_response(stream)
        except (OSError, ValueError) as error:
            raise outcome_unknown(error) from None
    try:
        answer = json.loads(content)
    except ValueError:
        answer = None
    if isinstance(answer, dict):
        if isinstance(answer.get("error"), dict):
            raise rpc_error(answer["error"])
        if 200 <= status < 300:
            return answer
    raise http_error(target.url, status)


def _send(connection: socket.socket, request: bytes) -> None:
    try:
        connection.sendall(request)
    except ConnectionError:
        return  # the daemon may refuse a large body and close before it has all left; the refusal is readable


def _read_response(stream: io.BufferedReader) -> tuple[int, bytes]:
    first = stream.readline(_MAX_LINE)
    if not first.startswith(b"HTTP/1."):
        raise ValueError("the host does not speak HTTP" if first else "the host closed it")
    headers = {}
    while line := stream.readline(_MAX_LINE).strip():
        name, _, value = line.lower().partition(b":")
        headers[name] = value.strip()
    if headers.get(b"transfer-encoding") == b"chunked":
        chunks = []
        while size := int(stream.readline(_MAX_LINE).partition(b";")[0], 16):
            chunks.append(stream.read(size + 2)[:size])
        content = b"".join(chunks)
    else:
        length = int(headers.get(b"content-length", -1))
        content = stream.read(length)
        if len(content) < length:
            raise ValueError("the answer was cut short")
    return int(first[9:12]), content
