"""A TCP forwarder on loopback that stands for a network link, or with `tls` for a proxy that ends TLS."""

import asyncio
import contextlib
from urllib.parse import urlsplit


class Link:
    def __init__(self, tls=None):
        self.target = None  # a URL
        self._tls = tls
        self._writers = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._join, "127.0.0.1", 0, ssl=self._tls)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()

    def cut(self):
        while self._writers:
            self._writers.pop().transport.abort()

    async def _join(self, near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", urlsplit(self.target).port)
        self._writers |= {near_writer, far_writer}
        await asyncio.gather(self._copy(near_reader, far_writer), self._copy(far_reader, near_writer))

    async def _copy(self, reader, writer):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
