"""Starting and stopping, also in bad conditions."""

import contextlib
import json
import signal
import socket
import stat
import subprocess

import pytest

from orca_daemon.protocol.local.home import Home
from tests.support.programs import missing
from tests.support.transports import LISTEN, pair, post, request, status_with


def refusal_to_serve(daemon, *arguments):
    done = daemon.cli("serve", "--json", *arguments)
    assert done.returncode == 1
    return json.loads(done.stdout)["error"]


def test_what_it_stores_is_private(new_daemon):
    daemon = new_daemon().start(*LISTEN, umask=0)
    pair(daemon)
    runtime = json.loads((daemon.home / "runtime.json").read_text())
    assert (runtime["url"], runtime["pid"]) == (daemon.url, daemon.process.pid)
    for path in (daemon.home, *daemon.home.rglob("*")):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_restart_keeps_the_identity_despite_a_stale_lock_and_socket(daemon, how):
    before = daemon.token, daemon.call("status.get")["runtimeId"]
    assert daemon.stop(how) == (-how if how == signal.SIGKILL else 0)
    daemon.resume()
    status = json.loads(daemon.cli("status", "--json").stdout)["result"]
    assert (daemon.token, status["runtimeId"]) == before
    assert status["pid"] == daemon.process.pid


def test_a_second_daemon_is_refused_and_harms_nothing(daemon):
    assert "already running" in refusal_to_serve(daemon, "--port", "0")["message"]
    assert json.loads(daemon.cli("status", "--json").stdout)["result"]["pid"] == daemon.process.pid


def test_bad_addresses_are_named(new_daemon):
    daemon = new_daemon()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, named in {
            ("--port", port): f"Port {port}",
            ("--port", 0, "--listen", f"127.0.0.1:{port}"): "--listen",
            ("--port", 0, "--listen", "127.0.0.1"): "HOST:PORT",
            ("--port", 0, "--pairing-address", "https://desk.example/orca"): "no path",
            ("--port", 0, "--pairing-address", "http://desk.example"): "must be https",
        }.items():
            assert named in refusal_to_serve(daemon, *arguments)["message"]
    assert not (daemon.home / "runtime.json").exists()


def test_a_broken_config_stops_the_start_and_is_named(new_daemon):
    daemon = new_daemon()
    daemon.configure("[terminal]\nstoreContents = no\n")
    message = refusal_to_serve(daemon, "--port", "0")["message"]
    assert "config.toml" in message
    assert "line 2" in message


def test_a_home_too_deep_for_a_socket(new_daemon):
    daemon = new_daemon("d" * 120).start()
    assert len(Home(daemon.home).socket_path()) < 104
    assert daemon.cli("terminal", "create").returncode == 0
    assert len(daemon.call("terminal.list")["terminals"]) == 1


def test_a_stop_happens_even_if_its_batch_never_finishes(daemon):
    terminal = daemon.call("terminal.create")["terminal"]["handle"]
    wait = request("terminal.wait", 2, terminal=terminal, **{"for": "exit"})
    assert post(daemon, [request("daemon.stop"), wait]).refusal == (503, "outcome_unknown")
    assert daemon.process.wait(30) == 0


@pytest.fixture
def small_disk(tmp_path):
    """List it before `new_daemon`, so that it is unmounted last."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk], capture_output=True
    ).returncode:
        missing("the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk, name):
    with contextlib.suppress(OSError), open(disk / name, "wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def test_on_a_full_disk_it_restarts_serves_terminals_and_stores_no_half_change(small_disk, new_daemon):
    daemon = new_daemon("disk/host").start(*LISTEN)
    token = pair(daemon)["token"]
    daemon.call("settings.set", key="limits.scrollbackLines", value=7)
    terminal = daemon.call("terminal.create")["terminal"]["handle"]
    daemon.call("terminal.run", terminal=terminal, command="kept=yes")
    for how in (signal.SIGTERM, signal.SIGKILL):
        daemon.stop(how)
        fill(small_disk, how.name)
        daemon.start(*LISTEN)
        assert json.loads((daemon.home / "runtime.json").read_text())["url"] == daemon.url
        sent = daemon.call("terminal.send", terminal=terminal, text="echo $kept-$kept\r")
        wait = {"for_": "text", "pattern": "yes-yes", "since": sent["offset"], "timeoutMs": 30_000}
        assert daemon.call("terminal.wait", terminal=terminal, **wait)["satisfied"]

    fill(small_disk, "rest")
    code = daemon.call("pairing.create")["code"]
    assert post(daemon, {"code": code}, "/pair").refusal == (503, "storage_failed")
    for call in (
        request("project.add", name="p", path="/"),
        request("settings.set", key="limits.scrollbackLines", value=8),
        request("device.revoke", device="phone"),
    ):
        assert post(daemon, call).refusal == (200, "storage_failed")
    assert daemon.call("project.list")["projects"] == []
    assert daemon.call("settings.get")["settings"]["limits"]["scrollbackLines"] == 7
    assert status_with(daemon.ready["remoteUrl"], token).status == 200

    (small_disk / "SIGTERM").unlink()
    assert post(daemon, {"code": code}, "/pair").status == 200
