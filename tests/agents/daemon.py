"""A daemon inside a sandbox. Its TCP port is in another network namespace, so tests use its Unix socket."""

import http.client
import json
import socket

import aiohttp

from orca_daemon.protocol.local.home import Home
from tests.support.daemon import ORCA, Daemon
from tests.support.rpc import DEADLINE, Rpc, result_of


class SandboxedDaemon(Daemon):
    def __init__(self, root, entrance, env):
        super().__init__(root)
        self._entrance = entrance
        self.env = env | {"ORCA_HOME": str(self.home)}

    def start(self, *arguments, launcher=(ORCA,), **options):
        return super().start(*arguments, launcher=(*self._entrance, *launcher), **options)

    def resume(self):
        return self.start(*self._arguments)

    @property
    def url(self):
        raise AttributeError("outside the sandbox, this daemon's port is closed or another program's")

    @property
    def _socket_path(self):
        return Home(str(self.home)).socket_path()

    def call(self, method, /, **params):
        params = {name.rstrip("_"): value for name, value in params.items()}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        connection = http.client.HTTPConnection("localhost")
        with socket.socket(socket.AF_UNIX) as connection.sock:
            connection.sock.settimeout(DEADLINE)
            connection.sock.connect(self._socket_path)
            connection.request("POST", "/rpc", body, headers)
            return result_of(json.load(connection.getresponse()))

    async def connect(self):
        session = aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(self._socket_path),
            headers={"Authorization": f"Bearer {self.token}"},
        )
        self._clients.append(Rpc(session, await session.ws_connect("http://localhost/rpc", max_msg_size=0)))
        return self._clients[-1]
