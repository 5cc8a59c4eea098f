"""Codes, device tokens and revocation."""

import asyncio
import concurrent.futures
import signal
from datetime import UTC, datetime

import pytest

from orca_daemon.access import codes
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.pairing_code import PairingCode
from tests.support.rpc import Rpc
from tests.support.transports import (
    LISTEN,
    close_code,
    connect_device,
    fetch,
    pair,
    patched,
    post,
    request,
    status_with,
)


def trade(daemon, code):
    return fetch(f"{daemon.ready['remoteUrl']}/pair", {"code": code})


def sign_in(daemon):
    return post(daemon, {"code": daemon.call("ui.link")["url"].partition("#code=")[2]}, "/pair").json


def test_a_photographed_code_is_worthless_once_used(daemon):
    pairing = daemon.call("pairing.create", scope="view")
    assert pairing["url"] == f"{daemon.ready['remoteUrl']}/#code={pairing['code']}"
    assert 240 < (datetime.fromisoformat(pairing["expiresAt"]) - datetime.now(UTC)).total_seconds() <= 300
    assert pairing["qr"][0].startswith("11111110")
    with concurrent.futures.ThreadPoolExecutor(6) as threads:
        answers = sorted(
            threads.map(lambda _: trade(daemon, f" {pairing['url']}\n"), range(6)), key=lambda a: a.status
        )
    assert answers[0].json["device"]["scope"] == "view"
    assert [answer.refusal for answer in answers[1:]] == [(401, "unauthorized")] * 5


def test_a_photographed_code_is_worthless_once_expired(new_daemon):
    daemon = new_daemon().start(*LISTEN, launcher=patched("orca_daemon.access.codes", CODE_SECONDS=0))
    answer = trade(daemon, daemon.call("pairing.create")["code"])
    assert answer.refusal == (401, "unauthorized")
    assert "expired" in answer.json["error"]["message"]


def test_pairing_is_refused_when_no_device_could_reach_the_daemon(new_daemon):
    answer = post(new_daemon().start(), request("pairing.create"))
    assert answer.refusal == (200, "unsupported")
    assert "server.listen" in answer.json["error"]["message"]


def test_guessing_is_limited_without_locking_out_devices_or_the_owner(daemon):
    token = pair(daemon)["token"]
    code, spare = (daemon.call("pairing.create")["code"] for _ in range(2))
    wrong = PairingCode.decode(code)._replace(secret="0" * 32).encode()
    for guess in (wrong, code[:30], "", "é"):
        assert trade(daemon, guess).refusal == (401, "unauthorized")
    assert trade(daemon, code).status == 200
    assert [trade(daemon, wrong).status for _ in range(6)] == [401] * 4 + [429] * 2
    answer = trade(daemon, spare)
    assert answer.refusal == (429, "limit_exceeded")
    assert 0 < int(answer.headers["Retry-After"]) <= 60
    assert status_with(daemon.ready["remoteUrl"], token).status == 200
    assert "token" in pair(daemon)


def test_the_limit_on_guessing_lifts_by_itself_and_is_per_source(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(codes.time, "monotonic", lambda: clock[0])
    book = codes.Codes()

    def guess(source):
        with pytest.raises(OrcaError) as refusal, book.attempt(source), book.redeem("guess", local=False):
            pass
        return refusal.value.code

    assert [guess("a") for _ in range(9)][-2:] == ["unauthorized", "limit_exceeded"]
    assert guess("b") == "unauthorized"
    clock[0] = 60
    assert guess("a") == "unauthorized"


def test_a_token_survives_a_crash_and_is_stored_only_as_a_digest(daemon):
    paired = pair(daemon, name="Ada's <phone>")
    daemon.restart(signal.SIGKILL)
    assert daemon.call("device.list")["devices"] == [paired["device"]]
    assert status_with(daemon.ready["remoteUrl"], paired["token"]).json["result"]["scope"] == "control"
    daemon.restart()
    (device,) = daemon.call("device.list")["devices"]
    assert device["name"] == "Ada's <phone>"
    assert device["lastUsedAt"] > device["createdAt"]
    assert not any(paired["token"].encode() in p.read_bytes() for p in daemon.home.rglob("*") if p.is_file())


async def test_revoking_cuts_open_connections_at_once_and_for_good(daemon, rpc):
    paired, other = pair(daemon), pair(daemon)
    phone, bystander = (
        await connect_device(daemon, paired["token"]),
        await connect_device(daemon, other["token"]),
    )
    terminal = await phone.create()
    run = request("terminal.run", terminal=terminal, command="echo STARTED; sleep 600")
    posted = asyncio.create_task(
        asyncio.to_thread(fetch, f"{daemon.ready['remoteUrl']}/rpc", run, paired["token"])
    )
    await rpc.wait(terminal, "text", pattern="^STARTED")
    assert "Several" in (await rpc.refused("device.revoke", device="phone")).message

    await rpc.call("device.revoke", device=paired["device"]["id"])
    assert await close_code(phone) == 4001
    assert (await posted).refusal == (401, "unauthorized")
    assert await bystander.call("status.get")
    await phone.close()
    await bystander.close()
    daemon.restart(signal.SIGKILL)
    assert status_with(daemon.ready["remoteUrl"], paired["token"]).refusal == (401, "unauthorized")


def test_the_owners_scope_never_works_on_the_remote_listener(daemon):
    browser = sign_in(daemon)["token"]
    daemon.restart()
    for token in (daemon.token, browser):
        assert status_with(daemon.url, token).json["result"]["scope"] == "owner"
        assert status_with(daemon.ready["remoteUrl"], token).refusal == (401, "unauthorized")
    link = daemon.call("ui.link")["url"]
    assert link.startswith(f"{daemon.url}/#code=")
    assert trade(daemon, link).refusal == (401, "unauthorized")


async def test_a_browser_can_sign_itself_out(daemon):
    signed_in = sign_in(daemon)
    browser = await Rpc.connect(daemon.url, signed_in["token"])
    await browser.call("device.revoke", device=signed_in["device"]["id"])
    assert await close_code(browser) == 4001
    await browser.close()
    assert status_with(daemon.url, signed_in["token"]).status == 401


def test_the_longest_unused_browser_makes_room_and_devices_are_bounded(new_daemon):
    launcher = patched("orca_daemon.access.devices", MAX_BROWSERS=2, MAX_DEVICES=1)
    daemon = new_daemon().start(*LISTEN, launcher=launcher)
    phone, first, second = pair(daemon), sign_in(daemon), sign_in(daemon)
    status_with(daemon.url, first["token"])
    third = sign_in(daemon)
    assert [status_with(daemon.url, d["token"]).status for d in (phone, first, second, third)] == [
        200,
        200,
        401,
        200,
    ]
    assert "1 paired devices" in pair(daemon)["error"]["message"]
