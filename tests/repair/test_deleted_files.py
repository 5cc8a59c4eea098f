import json
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from orca_daemon.protocol.local.home import Home
from tests.repair.helpers import (
    DEEP,
    any_keeper,
    exit_code,
    has_ended,
    is_kept,
    keeper_socket,
    keepers,
    kill,
    refusal_to_serve,
    stopped,
    warnings,
)
from tests.support.cli import result, text
from tests.support.transports import LISTEN, pair
from tests.terminals.helpers import eventually

FILES = ("keeper.sock", "daemon.sock", "runtime.json", "daemon.lock")


def is_whole(daemon):
    return all((daemon.home / name).exists() for name in FILES)


def holds_open(daemon, *names):
    return {Path(file.path).name for file in psutil.Process(daemon.process.pid).open_files()} >= set(names)


async def test_each_file_comes_back_as_often_as_it_is_deleted(start):
    daemon, handle = await start()
    for names in (*([name] for name in FILES), FILES, FILES):
        for name in names:
            (daemon.home / name).unlink()
        await eventually(lambda: is_whole(daemon))
        assert result(daemon, "status")["pid"] == daemon.process.pid
    assert warnings(daemon) == ""
    assert exit_code(daemon.restart(signal.SIGKILL), handle, "exit 7") == 7


async def test_a_runtime_file_that_is_overwritten_is_put_right(start):
    daemon, _ = await start()
    whole = (path := daemon.home / "runtime.json").read_bytes()
    path.write_bytes(b"")
    await eventually(lambda: path.read_bytes() == whole)
    assert result(daemon, "status")["pid"] == daemon.process.pid


async def test_stop_finds_the_daemon_at_once(start):
    daemon, handle = await start()
    for name in FILES:
        (daemon.home / name).unlink()
    assert "1 terminal lives on" in text(daemon, "stop")
    assert daemon.process.poll() == 0
    assert is_kept(daemon.resume(), handle)


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda home: home.rename(home.with_name("aside"))])
async def test_the_whole_home_comes_back_with_its_state(new_daemon, remove):
    daemon = new_daemon().start(*LISTEN)
    handle = daemon.call("terminal.create")["terminal"]["handle"]
    daemon.call("project.add", name="root", path="/")
    daemon.call("settings.set", key="terminal.storeContents", value=False)
    pair(daemon)

    def state():
        lists = (daemon.call(method) for method in ("project.list", "device.list", "settings.get"))
        return daemon.token, (daemon.home / "tls.pem").read_text(), *lists

    daemon.call("terminal.run", terminal=handle, command="kept=yes")
    before = state()
    await eventually(lambda: holds_open(daemon, "projects.json", "config.toml", "devices.json"))
    for _ in range(2):
        shutil.rmtree(daemon.home.with_name("aside"), ignore_errors=True)
        with stopped(daemon.process), stopped(daemon.keeper()):  # or they would refill it meanwhile
            remove(daemon.home)
        await eventually(lambda: is_whole(daemon))
    assert "already running" in refusal_to_serve(daemon)["message"]
    daemon.restart()
    assert state() == before
    assert is_kept(daemon, handle)


async def test_a_state_file_that_is_deleted_alone_stays_deleted(start):
    daemon, _ = await start()
    token = daemon.token
    (daemon.home / "identity.json").unlink()
    assert daemon.restart().token != token


@any_keeper
async def test_the_sockets_of_a_deep_home_come_back(start, version):
    daemon, handle = await start(version, DEEP)
    sockets = [keeper_socket(daemon), Path(Home(daemon.home).socket_path())]
    for path in sockets:  # not their folder, which other homes share
        path.unlink()
    await eventually(lambda: all(path.exists() for path in sockets))
    assert result(daemon, "status")["warnings"] == []
    assert is_kept(daemon.restart(), handle)


@pytest.mark.parametrize("deleted", ["lock", "home"])
async def test_a_second_daemon_is_refused_even_before_the_first_can_repair(start, deleted):
    daemon, handle = await start()
    with stopped(daemon.process):
        if deleted == "lock":
            (daemon.home / "daemon.lock").unlink()
        else:
            with stopped(daemon.keeper()):
                shutil.rmtree(daemon.home)
        assert refusal_to_serve(daemon)["data"]["reason"] == "already_running"
    await eventually(lambda: is_whole(daemon))
    assert result(daemon, "status")["pid"] == daemon.process.pid
    token = daemon.token
    assert is_kept(daemon.restart(), handle)
    assert daemon.token == token


async def test_the_released_cli_works_with_the_files_that_came_back(start, released_orca):
    daemon, handle = await start()

    def released(*arguments):
        done = subprocess.run([*released_orca, *arguments, "--json"], env=daemon.env, capture_output=True)
        return json.loads(done.stdout)

    for name in FILES:
        (daemon.home / name).unlink()
    await eventually(lambda: is_whole(daemon))
    assert released("status")["result"]["pid"] == daemon.process.pid
    assert released("serve", "--port", "0")["error"]["data"]["reason"] == "already_running"
    assert released("stop")["result"]["runningTerminals"] == 1
    assert daemon.process.poll() == 0
    assert released("stop")["result"]["runningTerminals"] is None
    assert is_kept(daemon.resume(), handle)


async def test_the_keeper_restores_its_socket_while_no_daemon_runs(start):
    daemon, handle = await start()
    keeper = daemon.keeper()
    daemon.stop()
    with stopped(keeper):
        shutil.rmtree(daemon.home)
    await eventually(keeper_socket(daemon).exists)
    assert is_kept(daemon.resume(), handle)


async def test_a_daemon_asks_for_a_socket_whose_loss_gave_no_event(start):
    daemon, handle = await start(folder="outer/inner")
    daemon.stop()
    outer = daemon.home.parents[1]
    outer.rename(outer.with_name("aside"))
    daemon.user_home.mkdir(parents=True)
    assert is_kept(daemon.resume(), handle)


@pytest.mark.parametrize("wait", [True, False], ids=["later", "at once"])
async def test_a_version_1_keeper_gets_a_successor_that_still_learns_exit_statuses(start, wait):
    daemon, handle = await start(1)
    old = daemon.keeper()
    other = daemon.call("terminal.create")["terminal"]["handle"]
    keeper_socket(daemon).unlink()
    if wait:
        await eventually(keeper_socket(daemon).exists)
    daemon.restart()
    assert warnings(daemon) == ""
    assert is_kept(daemon, handle)
    assert exit_code(daemon, handle, "exit 7") == 7
    daemon.call("terminal.close", terminal=other)
    await eventually(lambda: has_ended(old))


async def test_the_successor_carries_on_if_the_version_1_keeper_then_dies(start):
    daemon, handle = await start(1)
    old = daemon.keeper()
    keeper_socket(daemon).unlink()
    assert warnings(daemon) == ""
    assert len(keepers(daemon)) == 2
    await kill(old)
    assert is_kept(daemon.restart(), handle)
    assert exit_code(daemon, handle, "exit 0") is None


async def test_a_version_1_keeper_that_lost_its_socket_with_no_daemon_is_named(start):
    daemon, handle = await start(1)
    old = daemon.keeper()
    shell = psutil.Process(daemon.call("terminal.show", terminal=handle)["terminal"]["pid"])
    daemon.stop()
    keeper_socket(daemon).unlink()
    assert f"older keeper (process {old.pid})" in warnings(daemon.resume())
    daemon.call("terminal.close", terminal=handle)
    await eventually(lambda: has_ended(shell) and has_ended(old))
    assert warnings(daemon) == ""
