"""Projects, damaged and newer files, and the log."""

import json
import signal
import subprocess
import sys

from tests.support.transports import post, request


async def test_projects_are_stored_before_they_are_confirmed(daemon, rpc):
    path = str(daemon.user_home)
    adding = [await rpc.start("project.add", name=f"p{n}", path=path) for n in range(20)]
    assert all(["result" in await reply for reply in adding])
    await rpc.call("project.add", name="p0", path=path)
    assert "already exists" in (await rpc.refused("project.add", name="p0", path="/")).message
    await rpc.call("project.remove", name="p1")
    assert (await rpc.refused("project.remove", name="p1")).code == "project_not_found"
    projects = daemon.restart(signal.SIGKILL).call("project.list")["projects"]
    assert {p["name"] for p in projects} == {f"p{n}" for n in range(20)} - {"p1"}


def test_damaged_files_are_set_aside_and_named(daemon):
    daemon.stop()
    damage = {"projects.json": b'{"version":1,"rec', "devices.json": b"\xff\0", "identity.json": b""}
    for name, data in damage.items():
        (daemon.home / name).write_bytes(data)
    warnings = " ".join(daemon.resume().call("status.get")["warnings"])
    for name, data in damage.items():
        (aside,) = daemon.home.glob(f"{name}.damaged-*")
        assert aside.read_bytes() == data
        assert aside.name in warnings
    daemon.call("project.add", name="p", path="/")


def test_newer_files_are_refused_and_left_intact(daemon):
    daemon.stop()
    newer = '{"version":2,"shape":"unknown"}'
    for name in ("projects.json", "devices.json"):
        (daemon.home / name).write_text(newer)
    assert len(daemon.resume().call("status.get")["warnings"]) == 2
    for call in (request("project.add", name="p", path="/"), request("project.list"), request("device.list")):
        assert post(daemon, call).refusal == (200, "incompatible_runtime")
    assert daemon.call("terminal.create")["terminal"]["status"] == "running"
    daemon.call("daemon.stop", closeTerminals=True)
    daemon.process.wait(30)

    (daemon.home / "identity.json").write_text(newer)
    assert (
        json.loads(daemon.cli("serve", "--json", "--port", 0).stdout)["error"]["code"]
        == "incompatible_runtime"
    )
    assert {(daemon.home / f"{name}.json").read_text() for name in ("projects", "devices", "identity")} == {
        newer
    }


def test_the_log_is_rotated(tmp_path):
    program = (
        "import logging, sys; from orca_daemon.state.log import start_log; start_log(sys.argv[1])\n"
        "for _ in range(6000): logging.error('x' * 1000)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "logs/daemon.log"], check=True)
    logs = list((tmp_path / "logs").iterdir())
    assert len(logs) == 4
    assert all(log.stat().st_size <= 2**20 and log.stat().st_mode & 0o777 == 0o600 for log in logs)
