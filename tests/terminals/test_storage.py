import json
import re
import resource
import shutil
import signal
import socket
import stat
import struct
import subprocess
import sys
import threading

import psutil
import pytest

from orca_daemon.protocol.local.home import Home
from orca_daemon.terminals.storage.store import Store
from tests.repair.helpers import stopped
from tests.terminals.helpers import Stream, enter, eventually, lines, program, run, shell, show


def stored(daemon):
    return sorted((daemon.home / "terminals").glob("*"))


def on_disk(daemon, line):
    store = Store(Home(daemon.home), keep_contents=True)
    screens = (
        store.load_screen(path.stem, 5000, "python") for path in daemon.home.glob("terminals/*.screen")
    )
    return any(line in screen.read(None, None).lines for _, screen in screens)


async def test_after_a_reboot_a_terminal_is_lost_but_readable(daemon, rpc):
    handle = await shell(rpc, title="work")
    epoch = (await rpc.call("terminal.snapshot", terminal=handle))["epoch"]
    await run(rpc, handle, r"printf 'evidence\n\e[?1000h\e[?1004h\e[?1h'")
    await eventually(lambda: on_disk(daemon, "evidence"))
    daemon.power_off()
    rpc = await daemon.resume().connect()
    terminal = await show(rpc, "work")
    assert (terminal["handle"], terminal["status"], terminal["exitCode"]) == (handle, "lost", None)
    assert "evidence" in await lines(rpc, handle)
    stream = await Stream.open(rpc, handle, offset=0, epoch=epoch)
    reset = await stream.until("terminal.reset")
    assert not re.search(r"\x1b\[\?[\d;]*\b(1|1000|1004|2004)\b[\d;]*h", reset["ansi"])
    assert (await stream.until("terminal.exited"))["exitCode"] is None
    assert (await rpc.refused("terminal.signal", terminal=handle, signal="KILL")).code == "terminal_exited"


async def test_a_reused_pid_is_never_signalled(daemon, rpc):
    handle = await shell(rpc)
    daemon.power_off()
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as stranger:
        try:
            path = daemon.home / "terminals" / f"{handle}.json"
            path.write_text(json.dumps({**json.loads(path.read_text()), "pid": stranger.pid}))
            daemon.resume().call("terminal.close", terminal=handle)
            assert stranger.poll() is None
        finally:
            stranger.kill()


async def test_files_are_private_and_an_idle_terminal_writes_none(daemon, rpc):
    handle = await shell(rpc)
    await run(rpc, handle, "echo stored")
    await eventually(lambda: on_disk(daemon, "stored"))
    await rpc.wait(handle, "idle", idleMs=4500)
    before = [(path, path.stat().st_mtime_ns) for path in stored(daemon)]
    assert {stat.S_IMODE(path.stat().st_mode) for path in stored(daemon)} == {0o600}
    await rpc.call("terminal.list")
    await rpc.wait(handle, "idle", idleMs=8500)
    assert [(path, path.stat().st_mtime_ns) for path in stored(daemon)] == before
    await rpc.call("terminal.close", terminal=handle)
    assert stored(daemon) == []


async def test_a_setting_keeps_contents_off_the_disk_yet_a_restart_keeps_them(daemon, rpc):
    handle = await shell(rpc)
    await run(rpc, handle, "echo secret")
    await eventually(lambda: on_disk(daemon, "secret"))
    await rpc.call("settings.set", key="terminal.storeContents", value=False)
    ended = await rpc.create(command="echo other secret", exitWithCommand=True)
    await rpc.wait(ended, "exit")
    for _ in range(2):
        daemon.stop()  # a running daemon may have a temporary file
        assert {path.suffix for path in stored(daemon)} == {".json"}
        assert not any(b"secret" in path.read_bytes() for path in daemon.home.rglob("*") if path.is_file())
        daemon.resume()
        assert "secret" in daemon.call("terminal.read", terminal=handle)["lines"]
        assert "other secret" in daemon.call("terminal.read", terminal=ended)["lines"]


@pytest.mark.parametrize("suffix", [".json", ".screen"])
async def test_a_damaged_file_is_set_aside_and_named(daemon, rpc, suffix):
    damaged, sound = [await rpc.create(command="echo words", exitWithCommand=True) for _ in range(2)]
    for handle in (damaged, sound):
        await rpc.wait(handle, "exit")
    daemon.stop()
    path = daemon.home / "terminals" / (damaged + suffix)
    path.write_bytes(half := path.read_bytes()[:40])
    daemon.resume()
    assert any(path.name in warning for warning in daemon.call("status.get")["warnings"])
    assert [aside.read_bytes() for aside in path.parent.glob("*.damaged-*")] == [half]
    assert "words" in daemon.call("terminal.read", terminal=sound)["lines"]


async def test_a_file_from_a_newer_version_is_refused_and_left(daemon, rpc):
    handle = await shell(rpc)
    daemon.stop()
    path = daemon.home / "terminals" / f"{handle}.json"
    original = path.read_text()
    path.write_text(newer := json.dumps({**json.loads(original), "version": 99}))
    refusal = daemon.cli("serve", "--port", "0", "--json")
    assert (refusal.returncode, "newer" in refusal.stdout, path.read_text()) == (1, True, newer)
    path.write_text(original)
    assert daemon.resume().call("terminal.show", terminal=handle)["terminal"]["status"] == "running"


def test_a_keeper_from_a_newer_version_is_refused_and_sent_nothing(new_daemon):
    daemon, heard = new_daemon(), []
    daemon.configure("")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(Home(daemon.home).socket_path("keeper"))
        listener.listen()

        def greet():
            with listener.accept()[0] as connection:
                hello = json.dumps({"type": "hello", "version": 99}).encode()
                connection.sendall(struct.pack(">I", len(hello)) + hello)
                heard.append(connection.recv(99))

        keeper = threading.Thread(target=greet, daemon=True)
        keeper.start()
        refusal = daemon.cli("serve", "--port", "0", "--json")
        keeper.join(30)
    assert json.loads(refusal.stdout)["error"]["code"] == "incompatible_runtime"
    assert heard == [b""]


@pytest.mark.skipif(sys.platform != "linux", reason="it changes a running process's limit")
async def test_terminals_work_and_survive_when_no_file_can_grow(daemon, rpc):
    old = await shell(rpc)
    process = psutil.Process(daemon.process.pid)
    process.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    created = await rpc.call("terminal.create")
    assert "no prompt marks" in created["warnings"][0]
    new = created["terminal"]["handle"]
    assert (await run(rpc, old, "echo working"))["output"] == "working\n"
    await rpc.wait(new, "text", pattern="^working", since=await enter(rpc, new, "echo working"))
    assert any("keep working" in warning for warning in (await rpc.call("status.get"))["warnings"])
    process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    daemon.restart()
    rpc = await daemon.connect()
    for handle in (old, new):
        assert (await show(rpc, handle))["status"] == "running"
        assert "working" in await lines(rpc, handle)


def put_a_file_in_place_of(daemon, name):
    with stopped(daemon.process):
        shutil.rmtree(folder := daemon.home / name)
        folder.write_text("a file where the folder should be")
    return folder


async def test_a_launch_that_needs_a_file_is_refused_when_the_home_takes_none(daemon, rpc):
    handle = await shell(rpc)
    put_a_file_in_place_of(daemon, "launch")
    error = await rpc.refused("terminal.create", argv=["printf", "%s", "two\nlines"])
    assert (error.code, str(daemon.home / "launch") in error.message) == ("storage_failed", True)
    assert (await run(rpc, handle, "echo a\necho b"))["output"] == "a\nb\n"  # a run needs none


async def test_a_redrawn_row_costs_about_a_row_and_is_there_after_a_reboot(daemon, rpc):
    source = r"""
        tty.setraw(0)
        print(*(os.urandom(50).hex() for _ in range(5000)), "READY", sep="\r\n", end="\r\n")
        while key := sys.stdin.read(1):
            print(f"\rrow {key}", end="")
    """
    handle = await program(rpc, source)
    await eventually(lambda: on_disk(daemon, "READY"))
    screen, journal = (daemon.home / "terminals" / f"{handle}.{kind}" for kind in ("screen", "journal"))
    await rpc.call("terminal.send", terminal=handle, text="0")
    await eventually(lambda: on_disk(daemon, "row 0"))
    written, size = screen.stat().st_mtime_ns, journal.stat().st_size if journal.exists() else 0
    await rpc.call("terminal.resize", terminal=handle, cols=110, rows=30)
    await rpc.call("terminal.send", terminal=handle, text="1")
    await eventually(lambda: on_disk(daemon, "row 1"))
    assert (screen.stat().st_mtime_ns, journal.stat().st_mode & 0o777) == (written, 0o600)
    assert journal.stat().st_size - size < 500
    text = await lines(rpc, handle)
    daemon.power_off()
    rpc = await daemon.resume().connect()
    assert (await lines(rpc, handle), (await show(rpc, handle))["cols"]) == (text, 110)


@pytest.mark.parametrize("ended", [False, True], ids=["running", "exited"])
async def test_a_failed_save_is_tried_again_although_nothing_changes(daemon, rpc, ended):
    def warned():
        return any("keep working" in warning for warning in daemon.call("status.get")["warnings"])

    handle = await shell(rpc)
    folder = put_a_file_in_place_of(daemon, "terminals")
    await enter(rpc, handle, "echo wor''ds" + "; exit" * ended)
    await rpc.wait(handle, "exit") if ended else await rpc.wait(handle, "idle", idleMs=3500)
    await eventually(warned)
    assert "words" in await lines(rpc, handle)
    folder.unlink()
    await eventually(lambda: on_disk(daemon, "words") and not warned())
    daemon.power_off()
    assert "words" in daemon.resume().call("terminal.read", terminal=handle)["lines"]


async def test_what_a_crash_left_is_removed_at_the_next_start(daemon, rpc):
    handle = await shell(rpc)
    daemon.stop(signal.SIGKILL)
    names = [f"terminals/term_0.{kind}" for kind in ("screen", "journal", "ring")]
    names += ["terminals/.a.tmp", f"launch/{handle}/.b.tmp", "launch/term_0/hooks"]
    for name in names:
        (daemon.home / name).parent.mkdir(exist_ok=True)
        (daemon.home / name).touch()
    rpc = await daemon.resume().connect()
    assert [name for name in names if (daemon.home / name).exists()] == []
    assert (await run(rpc, handle, "echo a\necho b"))["output"] == "a\nb\n"
