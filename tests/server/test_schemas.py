"""What the daemon really sends fits schemas/, and schemas/ fits the code."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema

from orca_daemon.protocol.catalog import METHODS, NOTIFICATIONS
from orca_daemon.server.dispatch import HANDLERS
from tests.support.push import Browser
from tests.support.transports import LISTEN, fetch, request

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "schemas/protocol.schema.json").read_text())


def validate(value, schema):
    """More strictly than a client should: a field that the schema lacks is an error too."""
    closed = {name: {"additionalProperties": False, **kind} for name, kind in SCHEMA["$defs"].items()}
    jsonschema.Draft202012Validator({**schema, "$defs": closed}).validate(value)


def test_the_generated_files_have_not_drifted():
    subprocess.run([sys.executable, ROOT / "scripts/generate_schemas.py", "--check"], check=True)
    jsonschema.Draft202012Validator.check_schema(SCHEMA)


def test_the_catalog_and_the_handlers_name_the_same_methods():
    assert HANDLERS.keys() == METHODS.keys()


async def test_every_method_and_notification_fits_its_schema(new_daemon, websocket):
    daemon = new_daemon().start(*LISTEN)
    socket = await websocket(daemon)
    seen = set()

    async def receive():
        message = await socket.receive_json(timeout=60)
        if "method" in message:
            validate(message["params"], SCHEMA["x-notifications"][message["method"]])
            seen.add(message["method"])
        return message

    async def until(notification):
        while notification not in seen:
            await receive()

    async def call(method, **params):
        validate(params, SCHEMA["x-methods"][method]["params"])
        await socket.send_json(request(method, **params))
        while "id" not in (reply := await receive()):
            pass
        assert "result" in reply, reply
        validate(reply["result"], SCHEMA["x-methods"][method]["result"])
        seen.add(method)
        return reply["result"]

    assert await call("rpc.discover") == json.loads((ROOT / "schemas/openrpc.json").read_text())
    await call("events.subscribe")
    await call("host.subscribe")
    await call("settings.set", key="notify.command", value=["true"])
    await call("settings.set", key="limits.scrollbackLines", value=100)
    await call("project.add", name="here", path=str(daemon.user_home))
    await call("project.add", name="far", path="/srv", runtime={"kind": "ssh", "host": "far", "port": 22})
    await call("terminal.create", dryRun=True, argv=["true"])
    t = {"terminal": (await call("terminal.create", project="here"))["terminal"]["handle"]}
    s = {"subscription": (await call("terminal.subscribe", **t, window=10**6))["subscription"]}
    await call("terminal.viewport", **s, cols=90, rows=30)
    await call("terminal.look", **s)
    await call("terminal.rename", **t, title="named")
    await call("terminal.run", **t, command="echo hello")
    await call("terminal.wait", **t, pattern="hello", **{"for": "text"})
    await call("terminal.wait", **t, timeoutMs=0, **{"for": "exit"})
    await call("terminal.resize", **t, cols=80, rows=24)
    await call("terminal.signal", **t, signal="WINCH")
    await call("terminal.ack", **s, offset=0)
    await call("terminal.unsubscribe", subscription=(await call("terminal.subscribe", **t))["subscription"])
    await socket.send_bytes(b"\xff\xff\xff\xffx")
    await call("terminal.send", **t, text="exit 2\r")
    await until("terminal.exited")
    await call("terminal.wait", **t, **{"for": "exit"})
    for method in ("terminal.show", "terminal.read", "terminal.snapshot"):
        await call(method, **t)
    await call("terminal.restart", **t)
    await call("terminal.subscribe", **t)
    await call("terminal.restart", **t, force=True)
    t = {"terminal": (await call("terminal.create"))["terminal"]["handle"]}
    await call("terminal.subscribe", **t)
    await call("terminal.close", **t)
    await until("terminal.ended")

    t = {"terminal": (await call("terminal.create", argv=["cat"]))["terminal"]["handle"]}
    await call("terminal.prompt", **t, text="hello", timeoutMs=0)
    await call("terminal.report", **t, state="done")
    await call("terminal.report", **t, state="blocked")
    await call("terminal.dialog", **t)
    await call("terminal.explain", **t)
    await call("terminal.commands", **t)
    await call("terminal.search", **t, pattern=".", context=1)
    await call("terminal.seen", **t)

    paired = fetch(f"{daemon.url}/pair", {"code": (await call("pairing.create"))["code"]}).json
    validate(paired, {"$ref": "#/$defs/PairResponse"})
    code = (await call("pairing.create", scope="view"))["code"]
    await call("environment.add", name="self", pairingCode=code)
    await call("pairing.withdraw", code=code)
    await call("device.rename", device=paired["device"]["id"], name="tablet")
    await call("settings.set", key="notify.pushHosts", value=["127.0.0.1"])
    await call("push.subscribe", **Browser("https://127.0.0.1:1/push").subscription)
    await call("push.unsubscribe")
    for method in METHODS.keys() - seen - {"daemon.stop"}:
        if not SCHEMA["$defs"][METHODS[method].params.__name__]["required"]:
            await call(method)
    await call("device.revoke", device=paired["device"]["id"])
    await call("environment.remove", name="self")
    await call("project.remove", name="here")
    await call("daemon.stop", closeTerminals=True)
    assert seen == METHODS.keys() | NOTIFICATIONS.keys()
    assert daemon.process.wait(30) == 0
