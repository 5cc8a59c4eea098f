"""JSON-RPC 2.0 itself: one suite for every transport."""

import json
import sys

import aiohttp
import pytest

from orca_daemon.protocol.local.home import Home
from tests.support.daemon import Daemon
from tests.support.transports import LISTEN, pair, post, request

STATUS = '{"jsonrpc":"2.0","method":"status.get","id":%s}'
NOTIFICATION = {"jsonrpc": "2.0", "method": "project.list"}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A daemon that has itself as the environment `self`."""
    daemon = Daemon(tmp_path_factory.mktemp("host")).start(*LISTEN)
    code = daemon.call("pairing.create")["code"]
    assert daemon.cli("environment", "add", "--name", "self", "--pairing-code", code).returncode == 0
    daemon.device_token = pair(daemon)["token"]
    yield daemon
    daemon.close()


@pytest.fixture(params=["post", "websocket"])
def kind(request):
    return request.param


@pytest.fixture(params=["loopback", "unix", "tls", "relay"])
async def exchange(request, kind, host):
    """Send one message, and return the text of its reply or None."""
    url, token, connector = {
        "loopback": lambda: (host.url, host.token, None),
        "unix": lambda: ("http://localhost", host.token, aiohttp.UnixConnector(socket_path(host))),
        "tls": lambda: (host.ready["remoteUrl"], host.device_token, aiohttp.TCPConnector(ssl=False)),
        "relay": lambda: (f"{host.url}/environments/self", host.token, None),
    }[request.param]()
    headers = {"Authorization": f"Bearer {token}"}
    async with aiohttp.ClientSession(connector=connector, headers=headers) as session:

        async def send(message, *, answered=True):
            text = message if isinstance(message, str) else json.dumps(message)
            if kind == "post":
                async with session.post(f"{url}/rpc", data=text) as response:
                    assert response.status == (200 if answered else 204)
                    return await response.text() or None
            async with session.ws_connect(f"{url}/rpc") as socket:
                await socket.send_str(text)
                if answered:
                    return await socket.receive_str()
                await socket.send_str(STATUS % '"after"')
                assert (await socket.receive_json())["id"] == "after"
                return None

        yield send


def socket_path(daemon):
    return Home(daemon.home).socket_path()


def gist(text):
    """(id, error code or None) of a reply, or a list of them for a batch."""
    replies = json.loads(text)
    for reply in replies if isinstance(replies, list) else [replies]:
        assert reply["jsonrpc"] == "2.0"
        assert ("error" in reply) != ("result" in reply)
    one = lambda reply: (reply["id"], reply.get("error", {}).get("code"))  # noqa: E731
    return sorted(map(one, replies), key=str) if isinstance(replies, list) else one(replies)


async def test_the_standards_examples(exchange):
    examples = {
        '{"jsonrpc": "2.0", "method": "foobar", "id": "1"}': ("1", -32601),
        '{"jsonrpc": "2.0", "method": "subtract", "params": [42, 23], "id": 1}': (1, -32601),
        '{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]': (None, -32700),
        '{"jsonrpc": "2.0", "method": 1, "params": "bar"}': (None, -32600),
        '[{"jsonrpc": "2.0", "method": "sum", "id": "1"}, {"jsonrpc": "2.0", "method"]': (None, -32700),
        "[]": (None, -32600),
        "[1]": [(None, -32600)],
        "[1,2,3]": [(None, -32600)] * 3,
    }
    for message, expected in examples.items():
        assert gist(await exchange(message)) == expected, message


async def test_a_mixed_batch_gets_one_answer_for_each_member_but_notifications(exchange):
    batch = [
        request("status.get", "1"),
        NOTIFICATION,
        {"foo": "boo"},
        request("foo.get", "5", name="myself"),
        request("terminal.show", "7", terminal="none"),
        request("terminal.list", "9"),
    ]
    expected = [("1", None), ("5", -32601), ("7", -32001), ("9", None), (None, -32600)]
    assert gist(await exchange(batch)) == expected


async def test_notifications_are_never_answered(exchange):
    unknown = {"jsonrpc": "2.0", "method": "foobar", "params": [1]}
    for message in (NOTIFICATION, unknown, [NOTIFICATION, unknown], NOTIFICATION | {"params": {"x": 1}}):
        assert await exchange(message, answered=False) is None


async def test_ids_come_back_exactly(exchange):
    for id in ("0", "null", '""', '"é\\n"', "-1.50", "1e999", str(10**40)):
        assert (await exchange(f" \r\n{STATUS % id}\n")).endswith(f'"id":{id}}}')
    for id in ("true", "[]", "{}"):
        assert gist(await exchange(STATUS % id)) == (None, -32600)


async def test_malformed_requests_and_parameters_name_their_fault(exchange):
    status = request("status.get")
    cases = [
        (status | {"jsonrpc": "1.0"}, -32600, "jsonrpc"),
        (status | {"params": "x"}, -32600, "params"),
        (status | {"parms": {}}, -32600, "parms"),
        (status | {"params": [1]}, -32602, "by name"),
        (request("status.get", call=1), -32602, "call"),
        (request("terminal.show"), -32602, "terminal"),
        (request("terminal.create", cols=1001), -32602, "cols"),
        (request("terminal.create", title="cut \ud83d"), -32602, "surrogate"),
    ]
    for message, number, named in cases:
        reply = json.loads(await exchange(message))
        assert (reply["id"], reply["error"]["code"]) == (1, number)
        assert reply["error"]["data"]["code"] == "invalid_argument"
        assert named in reply["error"]["message"]
    capitals = json.dumps(request("terminal.create", title="\ud83d")).replace(
        "d83d", "D83D"
    )  # as .NET writes
    assert gist(await exchange(capitals)) == (1, -32602)
    assert gist(await exchange(status | {"params": []})) == (1, None)


def test_a_posted_file_may_have_a_bom_but_must_be_utf8(host):
    assert gist(post(host, b"\xef\xbb\xbf" + (STATUS % 1).encode() + b"\r\n").body) == (1, None)
    assert gist(post(host, (STATUS % '"é"').encode("latin-1")).body) == (None, -32700)
    assert gist(post(host, b"").body) == (None, -32700)


def test_a_fault_reaches_neither_the_caller_nor_the_log_as_text(new_daemon):
    program = (
        "import sys, orca_cli, orca_daemon.server.methods.projects as m\n"
        "m.check_project = lambda params, host: int(params.path)\n"
        "sys.exit(orca_cli.main())"
    )
    daemon = new_daemon().start(launcher=(sys.executable, "-c", program))
    answer = post(daemon, request("project.add", name="p", path="/hunter2"))
    assert answer.json["error"]["code"] == -32603
    assert b"hunter2" not in answer.body
    assert b"int()" not in answer.body
    log = daemon.home / "logs/daemon.log"
    assert "project.add failed" in log.read_text()
    assert "ValueError" in log.read_text()
    assert "hunter2" not in log.read_text()
    log.unlink()  # or the fixture would fail the test for its traceback
