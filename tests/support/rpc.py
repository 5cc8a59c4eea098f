"""A bare JSON-RPC client over WebSocket that shares no code with the product."""

import asyncio
import base64
import collections
import itertools
import json
import struct

import aiohttp

DEADLINE = 60
_ENDINGS = (aiohttp.WSMsgType.CLOSE, aiohttp.WSMsgType.CLOSING, aiohttp.WSMsgType.CLOSED)


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.number = error["code"]
        self.message = error["message"]
        self.data = error.get("data", {})
        self.code = self.data.get("code")


def result_of(reply):
    if "error" in reply:
        raise RpcError(reply["error"])
    return reply["result"]


class Rpc:
    """Notifications queue up by subscription; `terminal.changed` goes under None."""

    def __init__(self, session, socket):
        self.session = session
        self.socket = socket
        self.close_code = None
        self._ids = itertools.count(1)
        self._replies = {}
        self._queues = collections.defaultdict(asyncio.Queue)
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def connect(cls, url, token, path="/rpc", **options):
        session = aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"})
        try:
            return cls(session, await session.ws_connect(url + path, max_msg_size=0, **options))
        except BaseException:
            await session.close()
            raise

    async def _read(self):
        while (frame := await self.socket.receive()).type not in _ENDINGS:
            if frame.type is aiohttp.WSMsgType.BINARY:
                subscription, offset = struct.unpack_from(">IQ", frame.data)
                output = {"subscription": subscription, "offset": offset, "data": frame.data[12:]}
                self._queues[subscription].put_nowait(("terminal.output", output))
            elif frame.type is aiohttp.WSMsgType.TEXT:
                self._take(json.loads(frame.data))
        # aiohttp replaces the code with 1006 if the other end has gone before it could reply.
        self.close_code = frame.data if frame.type is aiohttp.WSMsgType.CLOSE else self.socket.close_code
        for reply in self._replies.values():
            if not reply.done():
                reply.set_exception(ConnectionError(f"closed with {self.close_code}"))
        for queue in self._queues.values():
            queue.put_nowait(("closed", {"code": self.close_code}))

    def _take(self, message):
        if "method" in message:
            params = message["params"]
            if message["method"] == "terminal.output":
                params["data"] = base64.b64decode(params["data"])
            self._queues[params.get("subscription")].put_nowait((message["method"], params))
        elif (reply := self._replies.pop(message["id"], None)) and not reply.done():
            reply.set_result(message)

    async def start(self, method, /, **params):
        """Send a request and return a future of its raw reply. `for_` stands for `for`."""
        number = next(self._ids)
        reply = self._replies[number] = asyncio.get_running_loop().create_future()
        params = {name.rstrip("_"): value for name, value in params.items()}
        await self.socket.send_json({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return reply

    async def call(self, method, /, **params):
        return result_of(await asyncio.wait_for(await self.start(method, **params), DEADLINE))

    async def refused(self, method, /, **params):
        """Return the error of a call that must fail."""
        try:
            result = await self.call(method, **params)
        except RpcError as error:
            return error
        raise AssertionError(f"{method} succeeded with {result}")

    async def notification(self, subscription=None):
        """Return the next (method, params); output `data` is bytes in either encoding."""
        return await asyncio.wait_for(self._queues[subscription].get(), DEADLINE)

    async def type(self, subscription, data):
        await self.socket.send_bytes(struct.pack(">I", subscription) + data)

    async def create(self, **params):
        """Create a terminal and return its handle."""
        return (await self.call("terminal.create", **params))["terminal"]["handle"]

    async def wait(self, terminal, kind, **params):
        """Wait, and insist that the wait is satisfied."""
        params.setdefault("timeoutMs", (DEADLINE - 10) * 1000)
        result = await self.call("terminal.wait", terminal=terminal, for_=kind, **params)
        assert result["satisfied"], (result, await self.screen(terminal))
        return result

    async def screen(self, terminal):
        return (await self.call("terminal.read", terminal=terminal, screen=True))["lines"]

    async def close(self):
        await self.socket.close()
        await self.session.close()
        await self._reader
