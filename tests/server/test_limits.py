"""Past each bound comes a quick error that names it, and malformed input disturbs nothing."""

import contextlib
import json
import random
import socket

import aiohttp
import pytest

from orca_daemon.protocol.catalog import METHODS
from orca_daemon.server.envelope import parse
from tests.support.transports import LISTEN, dial, pair, post, request, status_with, with_limits

MIB = 2**20


def padded(size):
    return json.dumps(request("status.get", 7)).ljust(size)


def limit_named(reply):
    assert reply["error"]["data"]["code"] == "limit_exceeded"
    return reply["error"]["message"]


def read_to_end(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


def test_the_size_of_a_post(shared):
    assert "result" in post(shared, padded(4 * MIB)).json
    for body in (padded(4 * MIB + 1), iter([b" " * MIB] * 5)):  # the second has no Content-Length
        answer = post(shared, body)
        assert answer.status == 413
        assert "4 MiB" in limit_named(answer.json)


async def test_the_size_of_a_websocket_message(shared, websocket):
    socket = await websocket(shared)
    await socket.send_str(padded(4 * MIB + 1))
    reply = await socket.receive_json()
    assert reply["id"] == 7
    assert "4 MiB" in limit_named(reply)
    await socket.send_bytes(b"\0\0\0\x09" + bytes(4 * MIB))
    assert (await socket.receive_json())["params"] == {"subscription": 9, "code": "limit_exceeded"}
    await socket.send_bytes(b"\0")
    assert "4-byte" in (await socket.receive_json())["error"]["message"]
    await socket.send_str(padded(4 * MIB))
    assert "result" in await socket.receive_json()


def upgrade(daemon):
    connection = dial(daemon.url)
    connection.sendall(
        b"GET /rpc HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
        b"Authorization: Bearer %b\r\n\r\n" % daemon.token.encode()
    )
    assert connection.recv(4096).startswith(b"HTTP/1.1 101")
    return connection


def test_a_huge_frame_is_refused_by_its_header(shared):
    connection = upgrade(shared)
    connection.sendall(b"\x81\xff" + (2**30).to_bytes(8) + bytes(4))
    assert read_to_end(connection)[2:] == (1009).to_bytes(2) + b"the limit for a message is 4 MiB"


def test_the_calls_in_a_batch(shared):
    assert len(post(shared, [request("project.list", n) for n in range(256)]).json) == 256
    assert "256 calls" in limit_named(post(shared, [request("terminal.create")] * 257).json)
    assert shared.call("terminal.list")["terminals"] == []


@pytest.mark.parametrize(
    "body", ["[" * 33 + "]" * 33, "[" * MIB, '{"a":' * 50_000 + "1" + "}" * 50_000], ids=len
)
def test_nesting(shared, body):
    assert "nesting" in limit_named(post(shared, body).json)


def test_nesting_is_measured_exactly_whatever_the_strings_hold():
    dice = random.Random(2)
    for _ in range(500):
        depth, value = dice.randint(28, 36), 0
        for _ in range(depth):
            noise = "".join(dice.choices('[]{}"\\', k=dice.randrange(6)))
            value = dice.choice([[noise, value, noise], {noise: value}])
        assert (b"nesting" in parse(json.dumps(value).encode()).reply()) == (depth > 32)


async def test_pending_calls(daemon, rpc):
    terminal = await rpc.create()
    waits = [await rpc.start("terminal.wait", terminal=terminal, for_="exit") for _ in range(2048)]
    assert "2048 pending calls" in (await rpc.refused("status.get")).message
    daemon.call("terminal.send", terminal=terminal, text="exit\r")
    assert all([(await wait)["result"]["satisfied"] for wait in waits])
    await rpc.call("status.get")


async def test_connections_with_one_token(new_daemon, websocket):
    daemon = new_daemon().start(launcher=with_limits(MAX_CONNECTIONS=3))
    sockets = [await websocket(daemon) for _ in range(3)]
    with pytest.raises(aiohttp.WSServerHandshakeError, match="429"):
        await websocket(daemon)
    assert "3 connections" in limit_named(post(daemon, request("status.get")).json)
    await sockets[0].close()
    assert daemon.call("status.get")


async def test_a_view_token_has_fewer(new_daemon, websocket):
    daemon = new_daemon().start(*LISTEN, launcher=with_limits(MAX_VIEW_CONNECTIONS=1))
    token = pair(daemon, "view")["token"]
    socket = await websocket(daemon, headers={"Authorization": f"Bearer {token}"})
    assert "1 connections with one view token" in limit_named(status_with(daemon.url, token).json)
    await socket.close()


def test_headers_and_pipelined_requests(shared):
    def answer(data):
        (connection := dial(shared.url)).sendall(data)
        with connection, connection.makefile("rb") as stream:
            received = b""
            with contextlib.suppress(ConnectionResetError):
                while piece := stream.read1():
                    received += piece
            return received

    head, end = b"GET /health HTTP/1.1\r\nHost: localhost\r\n", b"Connection: close\r\n\r\n"
    header = b"X: " + b"x" * 4000 + b"\r\n"
    assert b'"ok"' in answer(head + header * 8 + end)
    assert b"32 KiB of headers" in answer(head + header * 9)
    assert answer((head + b"\r\n") * 7 + head + end).count(b'"ok"') == 8
    assert b"8 requests sent ahead" in answer((head + b"\r\n") * 9)


async def test_idle_connections_cannot_shut_the_owner_out(new_daemon):
    daemon = new_daemon().start(launcher=with_limits(MAX_IDLE_CONNECTIONS=8))
    rpc = await daemon.connect()
    idle = [dial(daemon.url) for _ in range(20)]
    assert b"8 idle connections" in read_to_end(idle[0])
    assert daemon.call("status.get")
    assert await rpc.call("status.get")
    await daemon.disconnect()
    for connection in idle:
        connection.close()


def test_unfinished_handshakes_cannot_shut_a_device_out(new_daemon):
    daemon = new_daemon().start(*LISTEN, launcher=with_limits(MAX_IDLE_CONNECTIONS=8, HEADER_SECONDS=600))
    with contextlib.ExitStack() as stack:
        stalled = [stack.enter_context(dial(daemon.ready["remoteUrl"])) for _ in range(20)]
        assert stalled[0].recv(1) == b""
        assert "token" in pair(daemon)


async def test_clients_that_never_finish_a_request(new_daemon):
    launcher = with_limits(HEADER_SECONDS=3, BODY_SECONDS=1, IDLE_SECONDS=3)
    daemon = new_daemon().start(*LISTEN, launcher=launcher)
    rpc = await daemon.connect()
    head = f"POST /rpc HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {daemon.token}\r\n"
    expected = {
        "": b"headers",
        head: b"headers",
        f"{head}Content-Length: 9\r\n\r\n{{": b"body",
        "POST /pair HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n": b"body",
        "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\nGET /hea": b"ok",
    }
    connections = {text: dial(daemon.url) for text in expected}
    handshake = dial(daemon.ready["remoteUrl"])
    for text, connection in connections.items():
        connection.sendall(text.encode())
    for text, connection in connections.items():
        assert expected[text] in read_to_end(connection)
    assert read_to_end(handshake) == b""
    assert await rpc.call("status.get")
    await daemon.disconnect()


def mutate(dice, data):
    data = bytearray(data)
    for _ in range(dice.randint(1, 4)):
        at = dice.randrange(len(data))
        data[at : at + dice.randrange(3)] = dice.randbytes(dice.randint(1, 3))
    return bytes(data)


VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2**31,
    2**64,
    1.5,
    "",
    "\0",
    "x" * 5000,
    "\x1b[31m",
    "../..",
    [],
    [[]],
    ["\0"],
    {},
]
DISTURBING = {"daemon.stop", "terminal.create", "settings.set"}


async def test_seeded_malformed_requests_and_frames_disturb_nothing(daemon, rpc):
    bystander = await rpc.create(title="bystander")
    target = await rpc.create(command="cat")
    dice = random.Random(3)
    schemas = {m["name"]: m["params"] for m in (await rpc.call("rpc.discover"))["methods"]}
    for _ in range(1500):
        method = dice.choice(sorted(METHODS.keys() - DISTURBING - {"terminal.close"}))
        params = {
            p["name"]: dice.choice(VALUES) for p in schemas[method] if p["required"] or dice.random() < 0.3
        }
        params |= {
            name: value for name, value in {"terminal": target, "timeoutMs": 0}.items() if name in params
        }
        if any(p["name"] == "timeoutMs" for p in schemas[method]):
            params["timeoutMs"] = 0
        reply = await (await rpc.start(method, **params))
        assert reply.get("error", {}).get("code") != -32603, (method, params)

    call = json.dumps(request("terminal.read", terminal="none", limit=5)).encode()
    head = b"POST /rpc HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %b\r\n" % daemon.token.encode()
    plain = head + b"Content-Length: %d\r\n\r\n%b" % (len(call), call)
    chunked = head + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(call), call)
    frame = bytes([0x81, 0x80 | len(call), 0, 0, 0, 0]) + call
    for _ in range(200):
        assert post(daemon, mutate(dice, call)).status in (200, 204)
        for connection, data in (
            (dial(daemon.url), dice.choice([plain, chunked])),
            (upgrade(daemon), frame * 2),
        ):
            with contextlib.suppress(OSError):
                connection.sendall(mutate(dice, data) if dice.random() < 0.8 else dice.randbytes(40))
                connection.shutdown(socket.SHUT_WR)
                read_to_end(connection)

    assert (await rpc.call("terminal.run", terminal=bystander, command="echo $((6*7))"))[
        "output"
    ].strip() == "42"
    log = (daemon.home / "logs/daemon.log").read_text()
    assert len(log.splitlines()) == 1, log
