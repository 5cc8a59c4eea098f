"""Plain HTTP, pairing, and daemons with a shortened clock or a lower limit."""

import asyncio
import http.client
import json
import socket
import ssl
import sys
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support.rpc import DEADLINE, Rpc

LISTEN = ("--listen", "127.0.0.1:0")


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        return self.status, self.json["error"]["data"]["code"]


def request(method, id=1, /, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def fetch(url, body=None, token=None, headers=(), method=None):
    """`body` is bytes, text, or a value to send as JSON. The certificate is not checked."""
    parts = urlsplit(url)
    if parts.scheme == "https":
        context = ssl._create_unverified_context()
        connection = http.client.HTTPSConnection(parts.netloc, timeout=DEADLINE, context=context)
    else:
        connection = http.client.HTTPConnection(parts.netloc, timeout=DEADLINE)
    if isinstance(body, dict | list):
        body = json.dumps(body)
    headers = dict(headers) | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        target = url.removeprefix(f"{parts.scheme}://{parts.netloc}")
        body = body.encode() if isinstance(body, str) else body
        connection.request(method or ("GET" if body is None else "POST"), target, body, headers)
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())
    finally:
        connection.close()


def post(daemon, body, path="/rpc", **headers):
    return fetch(daemon.url + path, body, daemon.token, headers)


def status_with(url, token, **headers):
    return fetch(f"{url}/rpc", request("status.get"), token, headers)


def dial(url):
    parts = urlsplit(url)
    return socket.create_connection((parts.hostname, parts.port), DEADLINE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def pair(daemon, scope="control", name="phone"):
    """Pair over the remote listener, and return the answer: `token` and `device`."""
    code = daemon.call("pairing.create", scope=scope)["code"]
    return fetch(f"{daemon.ready['remoteUrl']}/pair", {"code": code, "name": name}).json


async def connect_device(daemon, token):
    return await Rpc.connect(daemon.ready["remoteUrl"], token, ssl=False)


async def close_code(rpc):
    """Wait for the other end to close the WebSocket."""
    await asyncio.wait_for(rpc._reader, DEADLINE)
    return rpc.close_code


def patched(module, **values):
    """A `launcher` for `Daemon.start` that sets some of a module's constants first."""
    program = f"import sys, orca_cli, {module} as m; vars(m).update({values!r}); sys.exit(orca_cli.main())"
    return sys.executable, "-c", program


def with_limits(**values):
    return patched("orca_daemon.server.limits", **values)
