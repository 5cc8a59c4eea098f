"""Commands across restarts and reboots, their bounds, and who may see them."""

import json
import signal
import zlib

import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.storage.commands import MAX_CHARACTERS, MAX_COMMANDS, Commands, Entry
from tests.support.cli import create, failure, result, text, wait
from tests.support.transports import connect_device, pair
from tests.terminals.helpers import eventually


def commands(daemon, terminal):
    return daemon.call("terminal.commands", terminal=terminal)["commands"]


def run(daemon, terminal, command):
    assert daemon.call("terminal.run", terminal=terminal, command=command)["completed"]


def start(daemon, terminal, command):
    sent = daemon.call("terminal.send", terminal=terminal, text=f"echo begun; {command}", enter=True)
    wait(daemon, terminal, "text", pattern="^begun", since=sent["offset"])


def read(daemon, terminal, command, **params):
    found = daemon.call("terminal.read", terminal=terminal, command=command, **params)
    return found["lines"], found["truncated"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_a_command_that_ends_while_no_daemon_runs(daemon, how):
    go, done = daemon.user_home / "go", daemon.user_home / "done"
    (daemon.user_home / ".bash_profile").write_text("PS1='$(touch done)$ '")
    terminal = create(daemon)
    start(daemon, terminal, "read; sleep 0.3")  # the daemon times it from when it reads the mark
    daemon.call("terminal.send", terminal=terminal, enter=True)
    wait(daemon, terminal, "prompt")
    start(daemon, terminal, "until [ -e go ]; do sleep 0.05; done; printf late; (exit 3)")
    daemon.stop(how)
    done.unlink()
    go.touch()
    await eventually(done.exists)
    daemon.resume()
    wait(daemon, terminal, "prompt")
    run(daemon, terminal, "true")
    first, second, third = commands(daemon, terminal)
    assert first["durationMs"] >= 300 and third["durationMs"] >= 0
    assert (second["exitCode"], second["durationMs"], second["running"]) == (3, None, False)
    assert read(daemon, terminal, 2) == (["begun", "late"], False)


def test_a_reboot_keeps_them_and_a_read_says_what_is_gone(new_daemon):
    daemon = new_daemon()
    daemon.configure("[limits]\nscrollbackLines = 100")
    daemon.start()
    plain, logged = create(daemon), create(daemon, log=True)
    numbers = [str(n) for n in range(1, 1001)]
    for terminal in (plain, logged):
        for command in ("echo first", "seq 1000; printf end"):
            run(daemon, terminal, command)
        start(daemon, terminal, "sleep 600")
    assert read(daemon, plain, 2) == ([*numbers, "end"], False)

    daemon.stop()
    daemon.reboot()
    assert [(c["exitCode"], c["running"]) for c in commands(daemon, plain)] == [
        (0, False),
        (0, False),
        (None, False),
    ]
    assert read(daemon, plain, 1) == ([], True)
    kept, truncated = read(daemon, plain, 2)
    assert truncated and len(kept) > 100 and kept == [*numbers, "end"][-len(kept) :]
    assert read(daemon, plain, 2, limit=2) == (["1000", "end"], True)
    assert read(daemon, plain, "last") == (["begun"], False)
    assert "no longer kept" in daemon.cli("terminal", "read", plain, "--command", 2).stderr
    assert text(daemon, "terminal", "read", logged, "--command", 2).split() == [*numbers, "end"]

    paged, page = [], {"nextCursor": 0, "limited": True}
    while page["limited"]:
        page = daemon.call("terminal.read", terminal=logged, command=2, cursor=page["nextCursor"], limit=250)
        paged += page["lines"]
    assert paged == [*numbers, "end"]

    daemon.call("terminal.restart", terminal=logged)
    run(daemon, logged, "echo again")
    daemon.restart(signal.SIGKILL)
    assert [read(daemon, logged, number) for number in (1, 4)] == [(["first"], False), (["again"], False)]

    daemon.call("terminal.close", terminal=plain)
    assert not list(daemon.home.glob(f"terminals/{plain}*"))


def test_none_is_on_disk_without_store_contents(daemon):
    terminal = create(daemon, argv=["echo", "hunter2"])
    wait(daemon, terminal, "prompt")
    daemon.restart()
    file = daemon.home / "terminals" / f"{terminal}.commands"
    assert b"hunter2" in zlib.decompress(file.read_bytes()) and file.stat().st_mode & 0o077 == 0
    daemon.call("settings.set", key="terminal.storeContents", value=False)
    run(daemon, terminal, "echo more")
    daemon.stop()
    assert not file.exists()
    assert [c["command"] for c in commands(daemon.resume(), terminal)] == ["echo hunter2", "echo more"]


async def test_a_view_device_never_gets_a_launchs_text(new_daemon):
    daemon = new_daemon().start("--listen", "127.0.0.1:0")
    viewer = await connect_device(daemon, pair(daemon, "view")["token"])
    await viewer.call("events.subscribe")
    terminal = create(daemon, argv=["true", "hunter2"])
    seen = [await viewer.wait(terminal, "prompt")]
    while not (seen[-1].get("terminal") or {}).get("lastCommand"):
        seen.append((await viewer.notification())[1])
    seen += [await viewer.call(method) for method in ("terminal.list", "events.subscribe")]
    seen += [await viewer.call(f"terminal.{verb}", terminal=terminal) for verb in ("show", "commands")]
    assert "hunter2" not in json.dumps(seen) and seen[-1]["commands"][0]["exitCode"] == 0
    assert commands(daemon, terminal)[0]["command"] == "true hunter2"
    await viewer.close()


def test_the_cli_lists_them_and_names_what_is_wrong(daemon):
    terminal = create(daemon)
    assert "no command" in failure(daemon, "terminal", "read", terminal, "--command", "last")["message"]
    run(daemon, terminal, "echo 'a\nb'; false")
    _, row = text(daemon, "terminal", "commands", terminal).splitlines()
    assert row.split()[4] == "1" and row.endswith("b'; false")
    assert result(daemon, "terminal", "read", terminal, "--command", "last", "--limit", 1)["lines"] == ["b"]
    assert "has 1 to 1" in failure(daemon, "terminal", "read", terminal, "--command", 0)["message"]
    assert "not both" in failure(daemon, "terminal", "read", terminal, "--command", 1, "--screen")["message"]


@pytest.mark.parametrize(("length", "kept"), [(1, MAX_COMMANDS), (8191, MAX_CHARACTERS // 8192)])
def test_the_oldest_are_dropped(length, kept):
    history = Commands()
    for _ in range(MAX_COMMANDS + 5):
        history.add(Entry(history.next_id, "typed", "x" * length, False, "/", None, 0, True, 0, 0, 0, 1))
    history = Commands.decode(history.encode(), "")
    assert (len(history.entries), history.find("last").id) == (kept, MAX_COMMANDS + 5)
    with pytest.raises(OrcaError, match="dropped"):
        history.find(5)
