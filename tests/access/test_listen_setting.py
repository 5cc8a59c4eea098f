"""`server.listen`: pairing with a daemon that was started with no flags."""

import socket

import pytest

from tests.pty.recorder import eventually
from tests.support import cli
from tests.support.rpc import Rpc, RpcError
from tests.support.transports import LISTEN, close_code, fetch, free_port, patched, status_with


@pytest.fixture
def daemon(new_daemon):
    return new_daemon().start()


def listen(daemon, value):
    return daemon.call("settings.set", key="server.listen", value=value)


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def test_it_applies_at_once_lasts_and_cuts_devices_off_when_unset(daemon):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    assert cli.failure(daemon, "pair")["data"]["reason"] == "not_listening"
    listen(daemon, f" 127.0.0.1:{port} ")
    token = fetch(f"{url}/pair", {"code": daemon.call("pairing.create")["code"]}).json["token"]
    daemon.restart()
    phone = await Rpc.connect(url, token, ssl=False)
    assert (await phone.refused("settings.set", key="server.listen", value=None)).code == "forbidden"

    daemon.call("settings.set", key="server.pairingAddress", value="desk.lan")
    assert (await phone.call("status.get"))["remoteUrl"] == f"https://desk.lan:{port}"
    daemon.call("settings.set", key="server.pairingAddress", value=None)
    listen(daemon, f"localhost:{port}")
    assert status_with(url, token).status == 200
    await phone.close()

    phone = await Rpc.connect(url, token, ssl=False)
    listen(daemon, None)
    await close_code(phone)
    await phone.close()
    assert not is_open(port)
    assert daemon.call("status.get")["remoteUrl"] is None


def test_a_value_that_cannot_work_changes_nothing(daemon):
    port = free_port()
    before = listen(daemon, f"127.0.0.1:{port}")["settings"]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for value in ("yes", True, f"127.0.0.1:{taken.getsockname()[1]}", f"192.0.2.1:{port}"):
            with pytest.raises(RpcError, match=r"server\.listen"):
                listen(daemon, value)
            assert is_open(port)
    assert daemon.call("settings.get")["settings"] == before
    assert daemon.call("status.get")["warnings"] == []


async def test_an_edit_by_hand_applies_with_no_call(daemon):
    port = free_port()
    daemon.configure(f'[server]\nlisten = "127.0.0.1:{port}"\n')
    assert await eventually(lambda: is_open(port))
    daemon.configure("")
    assert await eventually(lambda: not is_open(port))


def test_a_port_that_is_taken_at_the_start_is_a_warning_until_it_is_free(new_daemon):
    daemon = new_daemon()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        daemon.configure(f'[server]\nlisten = "127.0.0.1:{port}"\n')
        assert "already in use" in daemon.start().call("status.get")["warnings"][0]
        assert "already in use" in cli.failure(daemon, "pair", "--listen")["message"]
    assert daemon.call("status.get")["warnings"] == []
    assert is_open(port)


def test_the_flag_overrides_the_setting(new_daemon):
    daemon, port = new_daemon().start(*LISTEN), free_port()
    assert "overrides" in listen(daemon, f"127.0.0.1:{port}")["warnings"][0]
    assert not is_open(port)
    assert daemon.call("status.get")["remoteUrl"] == daemon.ready["remoteUrl"]


@pytest.mark.parametrize("answer", ["y", ""])
def test_pair_offers_to_turn_it_on(daemon, answer):
    launcher = patched("orca_daemon.protocol.wire", USUAL_LISTENER="127.0.0.1:0")
    with cli.Console(daemon, "pair", launcher=launcher) as console:
        console.expect(rb"Anyone on any network(?s:.*)\[y/N\]")
        console.type(f"{answer}\r".encode())
        assert console.finish() == (0 if answer else 1)
    assert bool(daemon.call("status.get")["remoteUrl"]) == bool(answer)
