"""A release starts programs and stops, and the present code takes over its home and its keeper."""

import os
import signal

import pytest

from tests.support.cli import create, pair, result, wait
from tests.support.xterm import Xterm, difference
from tests.terminals.helpers import Stream, enter, eventually, gone, lines, program, run, shell, show

# It draws more than a ring holds, so its first words are only in the release's checkpoint.
FULL_SCREEN = r"""
    print("\x1b[32munder\x1b[m\x1b]2;editor\a", end="")
    print("\x1b[?1049h\x1b[?2004h\x1b[?1000h\x1b[H\x1b[7m日本語\x1b[m", end="")
    for n in range(1200):
        sys.stdout.buffer.write(b"\x1b[5;1H\x1b[38;5;%dmframe %d\x1b[K" % (n % 256, n) + b"\x1b[m" * 330)
    print("\r\nREADY", end="")
    input()
    print("\x1b[?1049l")
"""
LAST_WORDS = """
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
    print("READY")
    signal.sigwait({signal.SIGUSR1})
    print("last words")
    sys.exit(9)
"""
CHANGE_BY_THEMSELVES = ("activity", "lastOutputAt", "lastSeenAt")


@pytest.fixture(scope="module")
def xterm():
    judge = Xterm()
    yield judge
    judge.close()


@pytest.fixture
async def old(new_daemon, release):
    daemon = new_daemon()
    daemon.configure("[limits]\nringBytes = 1048576\n")
    yield daemon.start("--listen", "127.0.0.1:0", launcher=[release / "orca"])
    await daemon.disconnect()


@pytest.fixture(params=["stop", "kill"])
def stop(request):
    def stop(daemon):
        if request.param == "kill":
            daemon.stop(signal.SIGKILL)
        else:  # as a user does it: the new version is installed, so its `orca` stops the old daemon
            assert result(daemon, "stop")["closedTerminals"] == 0
            assert daemon.process.wait() == 0

    return stop


def start_new(daemon):
    """Start the present code at the same addresses."""
    remote = daemon.ready["remoteUrl"].removeprefix("https://")
    daemon.start("--listen", remote, port=daemon.url.rpartition(":")[2])
    assert daemon.call("status.get")["warnings"] == []


def as_before(new, old):
    """Return `new` less the fields that the release did not have."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {
            key: old[key] if key in CHANGE_BY_THEMSELVES else as_before(new[key], old[key]) for key in old
        }
    if isinstance(old, list) and isinstance(new, list):
        return [as_before(*both) for both in zip(new, old, strict=True)]
    return new


def described(daemon, handle, xterm):
    """A snapshot may be spelled in another way, so it is judged by what it draws."""
    snapshot = daemon.call("terminal.snapshot", terminal=handle)
    return {
        **daemon.call("terminal.show", terminal=handle),
        "read": daemon.call("terminal.read", terminal=handle),
        "screen": daemon.call("terminal.read", terminal=handle, screen=True),
        "drawn": xterm.run(snapshot["cols"], snapshot["rows"], snapshot.pop("ansi")),
        **snapshot,
    }


async def test_programs_screens_and_offsets_are_all_there(old, stop, xterm, tmp_path):
    rpc = await old.connect()
    work = await shell(rpc, cols=70, rows=12, title="work", clientMutationId="once")
    await run(rpc, work, rf"cd {tmp_path}; kept=yes; seq 300; printf '\e[1;31m%0150d\e[m 日本語\n' 7")
    await rpc.call("terminal.resize", terminal=work, cols=60, rows=10)
    editor = await program(rpc, FULL_SCREEN)
    ended = await program(rpc, "print('READY'); sys.exit(3)")
    await rpc.wait(ended, "exit")
    leaving = await program(rpc, LAST_WORDS)
    leaving_pid = (await show(rpc, leaving))["pid"]
    await rpc.wait(work, "idle", idleMs=500)
    before = {handle: described(old, handle, xterm) for handle in (work, editor, ended)}
    followed = await Stream.open(rpc, work, offset=0)
    while followed.offset < before[work]["offset"]:
        await followed.step()
    keeper = old.keeper()

    stop(old)
    os.kill(leaving_pid, signal.SIGUSR1)
    await eventually(lambda: gone(leaving_pid))
    for _ in range(2):  # from the release's state, and then from what the present code made of it
        start_new(old)
        assert [t["handle"] for t in old.call("terminal.list")["terminals"]] == [*before, leaving]
        for handle, state in before.items():
            assert difference(as_before(described(old, handle, xterm), state), state) is None
        assert old.call("terminal.show", terminal=leaving)["terminal"]["exitCode"] == 9
        assert old.call("terminal.read", terminal=leaving)["lines"][-1] == "last words"
        old.stop()

    start_new(old)
    rpc = await old.connect()
    assert await rpc.create(cols=70, rows=12, title="work", clientMutationId="once") == work
    assert (await run(rpc, "work", "echo $kept $PWD"))["output"] == f"yes {tmp_path}\n"
    resumed = await Stream.open(rpc, work, offset=0, epoch=followed.epoch)
    await resumed.until(f"yes {tmp_path}".encode())
    assert resumed.data.startswith(followed.data)
    assert resumed.count("terminal.reset") == 0
    await enter(rpc, editor, "")
    assert (await rpc.wait(editor, "exit"))["exitCode"] == 0
    assert "under" in (await lines(rpc, editor))[0]
    assert old.keeper() == keeper


async def test_terminals_come_and_go_under_the_old_keeper(old, stop):
    rpc = await old.connect()
    first = await shell(rpc)
    job = int((await run(rpc, first, "sleep 600 & echo $!"))["output"].split()[-1])
    keeper = old.keeper()
    stop(old)
    start_new(old)

    rpc = await old.connect()
    second, third = await shell(rpc, cols=50, rows=9), await shell(rpc)
    assert (await run(rpc, second, "stty size; echo $PPID"))["output"] == f"9 50\n{keeper.pid}\n"
    await enter(rpc, third, "exit 5")
    assert (await rpc.wait(third, "exit"))["exitCode"] == 5
    old.stop(signal.SIGKILL)
    start_new(old)

    rpc = await old.connect()
    assert (await run(rpc, second, "echo still here"))["output"] == "still here\n"
    for handle in (first, second, third):
        await rpc.call("terminal.close", terminal=handle)
    assert (await rpc.call("terminal.list"))["terminals"] == []
    await eventually(lambda: gone(job) and not keeper.children())
    old.stop()
    await eventually(lambda: not old.processes())


def test_devices_projects_and_settings_are_all_there(old, stop, release, new_daemon, tmp_path):
    laptop, released = new_daemon(), {"launcher": [release / "orca"]}
    for name, scope in (("desk", "control"), ("glance", "view"), ("stolen", "control")):
        code = old.call("pairing.create", scope=scope)["code"]
        result(laptop, "environment", "add", name, code, "--device-name", name, **released)
    (stolen,) = (device for device in old.call("device.list")["devices"] if device["name"] == "stolen")
    old.call("device.revoke", device=stolen["id"])
    old.call("project.add", name="here", path=str(tmp_path))
    old.call("project.add", name="there", path="/srv", runtime={"kind": "ssh", "host": "build.example"})
    old.call("settings.set", key="limits.scrollbackLines", value=1234)
    wait(old, create(old, project="here", title="work"), "prompt")  # a kill may lose output under way
    methods = ("device.list", "project.list", "settings.get")
    before, token = [old.call(method) for method in methods], old.token

    stop(old)
    start_new(old)
    assert as_before([old.call(method) for method in methods], before) == before
    assert old.token == token
    for orca in (released, {}):  # the laptop is upgraded later, and keeps its saved environments
        ran = result(laptop, "--environment", "desk", "terminal", "run", "work", "pwd", **orca)
        assert ran["output"] == f"{tmp_path}\n"
        assert result(laptop, "--environment", "glance", "status", **orca)["scope"] == "view"
        assert "unauthorized" in laptop.cli("--json", "--environment", "stolen", "status", **orca).stdout
    assert (
        pair(old, laptop, "again")["fingerprint"]
        == result(laptop, "environment", "show", "desk")["environment"]["fingerprint"]
    )
