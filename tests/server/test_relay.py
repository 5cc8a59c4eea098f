"""The relay, between two real daemons paired over TLS, and against a stand-in for an older host."""

import asyncio
import contextlib
import json
import re

import aiohttp
import psutil
import pytest
from aiohttp import web

from orca_daemon.protocol.local.environments import SavedEnvironment, load_environments, store_environments
from orca_daemon.protocol.local.home import Home
from tests.repair.helpers import stopped
from tests.support import cli
from tests.support.cable import Cable
from tests.support.links import Link
from tests.support.rpc import Rpc
from tests.support.transports import LISTEN, close_code, fetch, pair, post, request, with_limits

RELAY = "/environments/far/rpc"


@pytest.fixture
async def link():
    async with Link() as link:
        yield link


@pytest.fixture
async def far(new_daemon, daemon, link):
    """A second daemon, saved in `daemon`'s home as `far`, at the other end of `link`."""
    far = new_daemon().start(*LISTEN, "--pairing-address", f"127.0.0.1:{link.port}")
    link.target = far.ready["remoteUrl"]
    add = ("environment", "add", "--name", "far", "--pairing-code", far.call("pairing.create")["code"])
    assert (await asyncio.to_thread(daemon.cli, *add)).returncode == 0
    yield far
    await far.disconnect()


@pytest.fixture
async def relayed(daemon):
    async with contextlib.AsyncExitStack() as stack:

        async def connect():
            rpc = await Rpc.connect(daemon.url, daemon.token, RELAY)
            stack.push_async_callback(rpc.close)
            return rpc

        yield connect


async def relay_post(daemon, body):
    return await asyncio.to_thread(post, daemon, body, RELAY)


async def test_every_way_in_gives_the_same_plans_and_refusals(daemon, far, relayed):
    far.call("project.add", name="ssh", path="/srv", runtime={"kind": "ssh", "host": "box"})
    direct, through = await far.connect(), await relayed()
    creates = [
        ({"command": "echo 'a b' $HOME"}, None),
        ({"argv": ["printf", "%s", "it's", "$x", ""], "env": {"A": "b c"}}, None),
        ({"shell": "cmd"}, "shell_refused"),
        ({"shell": "PwSh.EXE", "cwd": "/missing"}, "shell_refused"),
        ({"shell": "bash", "project": "ssh"}, "shell_refused"),
        ({"shell": "/bin/zsh"}, "invalid_argument"),
        ({"shell": " cmd"}, "invalid_argument"),
        ({"cwd": "/missing"}, "invalid_argument"),
        ({"project": "none"}, "project_not_found"),
    ]

    def outcome(reply):
        if "error" in reply:
            error = reply["error"]
            return error.get("data", {}).get("code", error["code"]), error["message"]
        return None, re.sub(
            r"/terminals/[\w-]+|term_\w+", "HANDLE", json.dumps(reply["result"], sort_keys=True)
        )

    for params, code in creates:
        params = {"cwd": "/usr", **params}
        flags = [f"--{name}={value}" for name, value in params.items() if isinstance(value, str)]
        flags += [f"--env={name}={value}" for name, value in params.get("env", {}).items()]
        flags += ["--", *params["argv"]] if "argv" in params else []
        verb = ("terminal", "create", "--json", "--dry-run")
        call = request("terminal.create", dryRun=True, **params)
        replies = [
            json.loads(far.cli(*verb, *flags).stdout),
            json.loads((await asyncio.to_thread(daemon.cli, *verb, "--environment", "far", *flags)).stdout),
            post(far, call).json,
            await (await direct.start("terminal.create", **call["params"])),
            (await relay_post(daemon, call)).json,
            await (await through.start("terminal.create", **call["params"])),
        ]
        outcomes = list(map(outcome, replies))
        assert outcomes == [(code, outcomes[0][1])] * len(replies)
    assert far.call("terminal.list")["terminals"] == []
    await far.disconnect()


async def test_a_cut_link_reports_unknown_outcomes_and_the_stream_resumes(far, link, relayed):
    rpc = await relayed()
    terminal = await rpc.create(command="stty -echo; seq 50000; read; seq 50001 100000", exitWithCommand=True)
    received = bytearray()

    async def follow(rpc, until):
        params = {"terminal": terminal, "offset": len(received), "encoding": "binary", "window": 65536}
        subscription = (await rpc.call("terminal.subscribe", **params))["subscription"]
        while until not in received:
            method, params = await rpc.notification(subscription)
            assert method != "terminal.reset"
            if method == "terminal.output":
                assert params["offset"] == len(received)
                received.extend(params["data"])
                await rpc.start("terminal.ack", subscription=subscription, offset=len(received))
        return subscription

    await follow(rpc, b"\n20000\r")
    waiting = await rpc.start("terminal.wait", terminal=terminal, for_="exit")
    await rpc.call("status.get")
    link.cut()
    assert (await waiting)["error"]["data"]["code"] == "outcome_unknown"
    assert await close_code(rpc) == 1014

    rpc = await relayed()
    await rpc.type((await rpc.call("terminal.subscribe", terminal=terminal))["subscription"], b"\r")
    await follow(rpc, b"\n100000\r\n")
    assert "".join(f"{n}\r\n" for n in range(1, 100001)).encode() in received


async def test_back_pressure_reaches_the_far_program(daemon, far, websocket):
    size = 101_000_000
    script = f"read; yes {'x' * 99} | head -n {size // 101}"
    terminal = far.call("terminal.create", command=script, exitWithCommand=True)
    terminal = terminal["terminal"]["handle"]
    socket = await websocket(daemon, RELAY)
    await socket.send_json(request("terminal.subscribe", terminal=terminal, lossless=True, encoding="binary"))
    await socket.receive_json()
    before = psutil.Process(daemon.process.pid).memory_info().rss
    offset = far.call("terminal.send", terminal=terminal, text="\r")["offset"]
    far.call("terminal.wait", terminal=terminal, for_="text", pattern="^xxx", since=offset)
    assert far.call("terminal.wait", terminal=terminal, for_="idle")["satisfied"]
    assert psutil.Process(daemon.process.pid).memory_info().rss - before < 30e6
    count = 0
    while "terminal.exited" not in str((frame := await socket.receive()).data[:60]):
        count += len(frame.data) - 12 if frame.type is aiohttp.WSMsgType.BINARY else 0
    assert size <= count < size + 10_000
    await socket.close()


async def test_a_post_tells_unavailable_from_unknown(daemon, far, link, relayed):
    terminal = far.call("terminal.create")["terminal"]["handle"]
    run = request("terminal.run", terminal=terminal, command="echo STARTED; sleep 600")
    running = asyncio.create_task(relay_post(daemon, run))
    await asyncio.to_thread(far.call, "terminal.wait", terminal=terminal, for_="text", pattern="^STARTED")
    link.cut()
    assert (await running).refusal == (200, "outcome_unknown")

    await link.__aexit__()
    for call in (run, request("terminal.create", shell="cmd")):
        assert (await relay_post(daemon, call)).refusal == (200, "runtime_unavailable")
    with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
        await relayed()


async def test_a_post_gives_up_on_a_silent_host_but_not_before_its_own_timeout(new_daemon):
    near = new_daemon().start(launcher=with_limits(CONNECT_SECONDS=2, ANSWER_SECONDS=0))
    with Cable() as cable:
        far = new_daemon().start(*LISTEN, "--pairing-address", cable.address)
        cable.target = far.ready["remoteUrl"]
        cli.pair(far, near)
        terminal = cli.create(far)
        wait = request("terminal.wait", terminal=terminal, timeoutMs=2500, **{"for": "exit"})
        assert (await relay_post(near, wait)).json["result"]["reason"] == "timeout"

        run = request("terminal.run", terminal=terminal, command="echo STARTED; sleep 600", timeoutMs=5000)
        running = asyncio.create_task(relay_post(near, run))
        await asyncio.to_thread(cli.wait, far, terminal, "text", pattern="^STARTED")
        cable.silence()
        assert (await running).refusal == (200, "outcome_unknown")


async def test_the_far_hosts_close_codes_and_revocation_pass_through(daemon, far, link, relayed):
    rpc = await relayed()
    await asyncio.to_thread(far.restart)
    assert await close_code(rpc) == 1012
    link.target = far.ready["remoteUrl"]
    rpc = await relayed()
    far.call("device.revoke", device=far.call("device.list")["devices"][0]["id"])
    assert await close_code(rpc) == 4001
    assert (await relay_post(daemon, request("status.get"))).refusal == (200, "unauthorized")


async def test_a_close_code_passes_through_although_the_far_host_has_hung_up(daemon, far, relayed):
    rpc = await relayed()
    with stopped(daemon.process):
        await asyncio.to_thread(far.stop)
    assert await close_code(rpc) == 1012


async def test_a_changed_certificate_is_refused_before_the_token_is_sent(daemon, far, link, relayed):
    far.stop()
    stored = (far.home / "devices.json").read_text()
    (far.home / "tls.pem").unlink()
    link.target = far.resume().ready["remoteUrl"]
    error = (await relay_post(daemon, request("status.get"))).json["error"]
    assert error["data"] == {"code": "runtime_unavailable", "reason": "certificate_changed"}
    with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
        await relayed()
    far.stop()
    assert (far.home / "devices.json").read_text() == stored  # a use of the token would show here


def test_only_the_owner_may_use_the_relay_or_learn_its_names(new_daemon):
    daemon = new_daemon().start(*LISTEN)
    call = request("status.get")
    assert fetch(daemon.ready["remoteUrl"] + RELAY, call, pair(daemon)["token"]).refusal == (403, "forbidden")
    assert "'far'" in post(daemon, call, RELAY).json["error"]["message"]


async def test_the_list_of_environments_holds_no_token(daemon, far):
    (listed,) = daemon.call("environment.list")["environments"]
    assert (listed["name"], listed["scope"]) == ("far", "control")
    assert load_environments(Home(daemon.home))["far"].token not in json.dumps(listed)


@pytest.fixture
async def old_host(daemon):
    """A host with no capabilities, which would ignore `shell`. Yields the methods that reach it."""
    methods = []

    def answer(message):
        if isinstance(message, list):
            return [answer(call) for call in reversed(message)]
        methods.append(message["method"])
        return {"jsonrpc": "2.0", "id": message["id"], "result": {"capabilities": []}}

    async def handle(request):
        if request.method == "POST":
            return web.json_response(answer(await request.json()))
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async for frame in socket:
            await socket.send_json(answer(frame.json()))
        return socket

    runner = web.ServerRunner(web.Server(handle), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    saved = SavedEnvironment("far", f"http://127.0.0.1:{runner.addresses[0][1]}", None, "control", "token")
    store_environments(Home(daemon.home), {"far": saved})
    yield methods
    await runner.cleanup()


async def test_a_shell_never_reaches_a_host_that_would_ignore_it(daemon, old_host, websocket):
    batch = [
        request("terminal.create", 0, shell="cmd"),
        request("terminal.list", 1),
        request("terminal.create", 2, shell="zsh"),
        request("terminal.create", 3, shell=["cmd"]),
        request("project.list", 4),
    ]
    socket = await websocket(daemon, RELAY)
    await socket.send_json(batch)
    for replies in (await socket.receive_json(), (await relay_post(daemon, batch)).json):
        codes = {reply["id"]: reply["error"]["data"]["code"] for reply in replies if "result" not in reply}
        assert codes == {0: "incompatible_runtime", 2: "invalid_argument", 3: "invalid_argument"}
        assert len(replies) == 5
    await socket.send_json(batch[0])
    assert (await socket.receive_json())["error"]["data"]["code"] == "incompatible_runtime"
    assert set(old_host) == {"status.get", "terminal.list", "project.list"}
