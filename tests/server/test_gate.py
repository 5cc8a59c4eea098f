"""The token, Host and Origin checks."""

import aiohttp
import pytest

from tests.support.transports import fetch, post, request, status_with


def test_rpc_needs_the_token_in_its_header(shared):
    call = request("status.get")
    for answer in (
        fetch(f"{shared.url}/rpc", call),
        fetch(f"{shared.url}/rpc", call, "wrong"),
        fetch(f"{shared.url}/rpc", call, "é"),
        fetch(f"{shared.url}/rpc?token={shared.token}", call),
        fetch(f"{shared.url}/rpc", call, headers={"Cookie": f"token={shared.token}"}),
        fetch(f"{shared.url}/rpc"),
        fetch(f"{shared.url}/environments/any/rpc", call),
    ):
        assert answer.refusal == (401, "unauthorized")
    assert post(shared, call).json["result"]["scope"] == "owner"


def test_health_needs_no_token_and_tells_nothing(shared):
    assert fetch(f"{shared.url}/health").json == {"status": "ok"}


@pytest.mark.parametrize("host", ["evil.example", "localhost.evil.example", "127.0.0.1@evil", "", "[::1"])
def test_a_rebound_name_is_refused_even_with_the_token(shared, host):
    assert status_with(shared.url, shared.token, Host=host).refusal == (403, "forbidden")
    assert fetch(f"{shared.url}/health", headers={"Host": host}).status == 403


@pytest.mark.parametrize(
    "origin", ["https://evil.example", "null", "http://127.0.0.1:1", "http://localhost", ""]
)
async def test_a_page_on_another_origin_is_refused_even_with_the_token(shared, websocket, origin):
    answer = status_with(shared.url, shared.token, Origin=origin)
    assert answer.refusal == (403, "forbidden")
    assert "Access-Control-Allow-Origin" not in answer.headers
    assert fetch(f"{shared.url}/pair", {"code": "x"}, headers={"Origin": origin}).status == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await websocket(shared, headers={"Authorization": f"Bearer {shared.token}", "Origin": origin})


def test_the_daemons_own_page_is_allowed_also_through_a_tunnel(shared):
    assert status_with(shared.url, shared.token, Origin=shared.url).status == 200
    assert (
        status_with(shared.url, shared.token, Host="localhost:9", Origin="http://localhost:9").status == 200
    )


def test_settings_allow_further_hosts_and_origins_with_no_restart(daemon):
    daemon.configure('[server]\nallowedHosts = [" Desk.example "]\nallowedOrigins = ["app://orca/"]\n')
    assert fetch(f"{daemon.url}/health", headers={"Host": "desk.example:8443"}).status == 200
    preflight = fetch(f"{daemon.url}/rpc", headers={"Origin": "app://orca"}, method="OPTIONS")
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    for answer in (preflight, status_with(daemon.url, daemon.token, Origin="app://orca")):
        assert answer.status < 300
        assert answer.headers["Access-Control-Allow-Origin"] == "app://orca"
    daemon.call("settings.set", key="server.allowedOrigins", value=None)
    assert status_with(daemon.url, daemon.token, Origin="app://orca").status == 403


async def test_a_browsers_token_is_a_subprotocol_that_is_never_echoed_or_logged(shared, websocket):
    offer = f"orca.token.{shared.token}"
    socket = await websocket(shared, headers={}, protocols=["orca.v1", offer], compress=15)
    assert (socket.protocol, socket.compress) == ("orca.v1", 0)
    await socket.send_json(request("status.get"))
    assert (await socket.receive_json())["result"]["scope"] == "owner"
    assert (await websocket(shared, headers={}, protocols=[offer])).protocol is None
    assert shared.token not in (shared.home / "logs/daemon.log").read_text()
    with pytest.raises(aiohttp.WSServerHandshakeError, match="401"):
        await websocket(shared, headers={}, protocols=["orca.v1", "orca.token.wrong"])
