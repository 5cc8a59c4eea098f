"""However a `view` device uses its connections, the owner's terminals stay usable and memory is bounded.

The ceilings here only catch a stall or a leak. tests/terminals/test_fair_shares.py has the costly calls.
"""

import asyncio
import time
from typing import NamedTuple

import aiohttp
import psutil
import pytest

from tests.server.flood import BINARY, PING, Flood, frame, posted
from tests.support.transports import LISTEN, pair, request
from tests.terminals.helpers import Stream, eventually, run, shell

MIB = 2**20
STALL_SECONDS = 8
GROWTH_BYTES = 200 * MIB
UNREAD_BYTES = 48 * MIB  # the stated 16 MiB, and room for making a reply
FLOOD_SECONDS = 2
FILL = r"""seq -f $'\e[32m%g\e[m {}' 5000""".format("filler " * 14)

READ = request("terminal.read", terminal="full")
WAIT = request("terminal.wait", terminal="full", **{"for": "exit"})
STATUS = request("status.get")
GET = b"GET /app.js HTTP/1.1\r\nHost: localhost\r\n"
LARGE = request("terminal.show", terminal="x" * (4 * MIB - 100))


class Load(NamedTuple):
    connections: int
    data: bytes  # WebSocket frames are sent again and again, and HTTP requests once
    http: bool = False
    read: bool = False


LOADS = {
    "unread batches": Load(256, frame([READ] * 256)),
    "batches held back by a wait": Load(50, frame([WAIT, *[READ] * 255]), read=True),
    "unread small replies": Load(256, frame(STATUS)),
    "small calls": Load(256, frame(STATUS), read=True),
    "batches of small calls": Load(16, frame([STATUS] * 256), read=True),
    "refused calls": Load(256, frame([{}] * 256), read=True),
    "unread subscriptions": Load(256, frame(request("terminal.subscribe", terminal="full", offset=0))),
    "large messages": Load(256, frame(LARGE), read=True),
    "messages past the limit": Load(256, frame(bytes(15 * MIB), BINARY), read=True),
    "pings": Load(256, frame(b"", PING)),
    "keys": Load(256, frame(b"\0\0\0\1k", BINARY), read=True),
    "unread posts": Load(256, posted(READ) * 8, http=True),
    "unread posted batches": Load(256, posted([READ] * 256), http=True),
    "posted batches of small calls": Load(256, posted([STATUS] * 256) * 4, http=True, read=True),
    "large posts": Load(256, posted(LARGE), http=True, read=True),
    "unread files": Load(400, (GET + b"\r\n") * 8, http=True),
    "endless headers": Load(400, GET + (b"X: " + b"x" * 8000 + b"\r\n") * 100, http=True),
}


@pytest.fixture
def daemon(new_daemon):
    return new_daemon().start(*LISTEN)


class Owner:
    """Types and runs commands beside a flood, and watches the daemon's memory."""

    async def prepare(self, daemon, rpc):
        self._rpc, self._process = rpc, psutil.Process(daemon.process.pid)
        self._full, self._other = await shell(rpc, title="full"), await shell(rpc)
        await run(rpc, self._full, FILL)
        self._stream = await Stream.open(rpc, self._full, scrollback=0)
        self._before = self._process.memory_info().rss
        return self

    async def work(self):
        number, end = 1000, time.monotonic() + FLOOD_SECONDS
        while number < 1004 or time.monotonic() < end:
            number += 1
            async with asyncio.timeout(STALL_SECONDS):
                await self._rpc.type(self._stream.id, b"echo $((%d))x\r" % number)
                await self._stream.until(b"%dx" % number)
                assert (await run(self._rpc, self._other, f"echo {number}"))["output"] == f"{number}\n"
            assert self._process.memory_info().rss - self._before < GROWTH_BYTES


@pytest.mark.parametrize("load", LOADS)
async def test_a_viewers_flood_stalls_nobody_else(daemon, rpc, load):
    token, (connections, data, http, read) = pair(daemon, "view")["token"], LOADS[load]
    owner = await Owner().prepare(daemon, rpc)
    if http:
        data, token = data.replace(b"TOKEN", token.encode()), None
    with Flood(daemon.ready["remoteUrl"], token, connections, data, repeat=not http, read=read) as flood:
        await eventually(flood.under_way.is_set)
        await owner.work()


@pytest.mark.parametrize("way", ["calls", "batches", "relay"])
async def test_unread_replies_hold_no_more_than_the_bound_and_all_come_in_the_end(
    new_daemon, daemon, rpc, way
):
    token, url, path, hosts = pair(daemon, "view")["token"], daemon.ready["remoteUrl"], "/rpc", [daemon]
    if way == "relay":
        hosts.append(near := new_daemon().start())
        code = daemon.call("pairing.create", scope="view")["code"]
        assert near.cli("environment", "add", "--name", "far", "--pairing-code", code).returncode == 0
        token, url, path = near.token, near.url, "/environments/far/rpc"
    owner = await Owner().prepare(daemon, rpc)
    processes = [psutil.Process(host.process.pid) for host in hosts]
    before = [process.memory_info().rss for process in processes]
    reads = [READ | {"id": number} for number in range(512)]  # their replies come to 256 MiB
    async with (
        aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}) as session,
        session.ws_connect(url + path, ssl=False, max_msg_size=0) as socket,
    ):
        for message in [reads[at : at + 8] for at in range(0, 512, 8)] if way == "batches" else reads:
            await socket.send_json(message)
        await owner.work()
        for process, earlier in zip(processes, before, strict=True):
            assert process.memory_info().rss - earlier < UNREAD_BYTES
        answered = 0
        while answered < len(reads):
            results = (await socket.receive_str()).count('"result":{"lines"')
            assert results
            answered += results
