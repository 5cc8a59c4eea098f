"""Web Push, against a stand-in for the push service. Nothing here connects to any other address."""

import asyncio
import ipaddress
import time

import pytest

from orca_daemon.notify.push_address import is_public, own_networks
from tests.pty.recorder import eventually
from tests.support.push import Browser, PushService, signed_claims, trusting
from tests.support.transports import LISTEN, connect_device, pair


@pytest.fixture
def service(tmp_path):
    service = PushService(tmp_path)
    yield service
    service.close()


@pytest.fixture
def daemon(new_daemon, service):
    return trusting(new_daemon(), service).start(*LISTEN)


@pytest.fixture
async def device(daemon):
    connections = []

    async def connect(name="phone", scope="view"):
        connections.append(await connect_device(daemon, pair(daemon, scope, name)["token"]))
        return connections[-1]

    yield connect
    for connection in connections:
        await connection.close()


async def test_a_push_is_encrypted_for_the_device_and_signed(daemon, rpc, device, service, program):
    phone, browser = await device(), service.browser()
    key = (await phone.call("push.show"))["publicKey"]
    assert (await phone.call("push.subscribe", **browser.subscription))["publicKey"] == key
    handle = await program(rpc, "𝄞" * 1000)
    await asyncio.to_thread(daemon.restart)
    daemon.call("terminal.report", terminal=handle, state="blocked", message="😀" * 600)
    _, headers, body = service.next()
    message = browser.decrypt(body)
    assert (message["kind"], message["terminal"], message["body"][:2]) == ("blocked", handle, "😀😀")
    assert len(body) <= 4096
    claims = signed_claims(headers["Authorization"], key)
    assert claims["aud"] == f"https://{service.host}"
    assert time.time() < claims["exp"] < time.time() + 24 * 3600
    assert (daemon.home / "push.json").stat().st_mode & 0o077 == 0


async def test_revoking_unsubscribing_and_looking_each_end_one_devices_pushes(
    daemon, rpc, device, service, program
):
    devices = {name: await device(name) for name in ("revoked", "unsubscribed", "looking", "away")}
    for name, each in devices.items():
        await each.call("push.subscribe", **service.browser(name).subscription)
    handle = await program(rpc)
    await rpc.call("device.revoke", device="revoked")
    assert (await devices["unsubscribed"].call("push.unsubscribe"))["endpoint"] is None
    subscribed = await devices["looking"].call("terminal.subscribe", terminal=handle)
    await devices["looking"].call("terminal.look", subscription=subscribed["subscription"])
    for state in ("blocked", "done"):
        await rpc.call("terminal.report", terminal=handle, state=state)
        assert service.next()[0] == "/away"
    assert service.requests.empty()
    await eventually(lambda: "/revoked" not in (daemon.home / "push.json").read_text())


async def test_what_the_service_answers(rpc, device, service, tmp_path):
    phone, other, elsewhere = await device(), await device("other"), PushService(tmp_path)
    await phone.call("push.subscribe", **service.browser().subscription)
    service.answers += [(307, {"Location": f"https://{elsewhere.host}/"}), (201, {}), (410, {})]

    assert "HTTP 307" in (await phone.call("notify.test"))["warnings"][0]
    elsewhere.close()
    assert elsewhere.connections == 0
    assert "Push to 'phone' failed" in (await rpc.call("status.get"))["warnings"][0]
    assert (await other.call("status.get"))["warnings"] == []

    assert (await phone.call("notify.test"))["delivered"] == ["push"]
    assert (await rpc.call("status.get"))["warnings"] == []

    assert (await phone.call("notify.test"))["delivered"] == []
    assert (await phone.call("push.show"))["endpoint"] is None


async def test_an_address_on_this_machine_needs_the_owners_word(rpc, device, service):
    phone = await device()
    await phone.call("push.subscribe", **service.browser().subscription)
    await rpc.call("settings.set", key="notify.pushHosts", value=None)
    assert "notify.pushHosts" in (await phone.call("notify.test"))["warnings"][0]
    for start in ("127.0.0.1", "LocalHost", "2130706433", "127.1", "[::ffff:127.0.0.1]"):
        endpoint = f"https://{start}:{service.port}/"
        assert "private" in (await phone.refused("push.subscribe", **Browser(endpoint).subscription)).message
    await rpc.call("settings.set", key="notify.pushHosts", value=[" 127.0.0.1 "])
    for endpoint in (f"http://{service.host}/", f"https://me@{service.host}/", "https://", "https://[/"):
        assert "https://" in (await phone.refused("push.subscribe", **Browser(endpoint).subscription)).message
    broken = service.browser().subscription | {"keys": {"p256dh": "é", "auth": ""}}
    assert "keys" in (await phone.refused("push.subscribe", **broken)).message
    assert service.connections == 0


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("224.0.0.1", "::1", "::", "fd00::1", "fe80::1%eth0", "fec0::1", "ff0e::1", "::ffff:10.0.0.1"),
        *("64:ff9b::a00:1", "2002:a00:1::", "::10.0.0.1", "2600:1:2:3::9", "44.0.0.9", "name"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address, map(ipaddress.ip_network, ("2600:1:2:3::/64", "44.0.0.0/24")))


def test_addresses_that_are_public():
    assert ipaddress.ip_network("127.0.0.0/8") in own_networks()
    assert all(is_public(address, []) for address in ("44.0.0.9", "2600:1:2:3::9", "64:ff9b::2c00:9"))
