"""Logs of real terminals, through floods, crashes, reboots and failing disks."""

import random
import shutil
import signal
from pathlib import Path

import pytest

from orca_client import Client
from tests.support.cli import create, result, text, wait
from tests.support.daemon import ORCA
from tests.support.programs import need
from tests.terminals.helpers import eventually
from tests.terminals.test_storage import on_disk as screen_on_disk_has


def folder_of(daemon, handle):
    return Path(daemon.call("terminal.show", terminal=handle)["terminal"]["logPath"])


def on_disk(folder):
    try:
        return "".join(path.read_text() for path in sorted(folder.glob("*.log"))).splitlines()
    except FileNotFoundError:
        return []


def read_all(daemon, handle):
    """Return every line, and whether any read said that some are missing."""
    lines, read, truncated = [], {"limited": True, "nextCursor": 0}, False
    while read["limited"]:
        read = daemon.call("terminal.read", terminal=handle, cursor=read["nextCursor"])
        lines += read["lines"]
        truncated |= read["truncated"]
    return lines, truncated


def numbers(lines):
    return [int(line) for line in lines if line.isdecimal()]


def run(daemon, handle, command):
    """Not `terminal.run`, which would render all the output once more."""
    offset = daemon.call("terminal.send", terminal=handle, text=command, enter=True)["offset"]
    wait(daemon, handle, "prompt", since=offset)


def logged_shell(daemon, **params):
    wait(daemon, handle := create(daemon, log=True, **params), "prompt")
    return handle


def warnings(daemon):
    return [warning for warning in daemon.call("status.get")["warnings"] if " log " in warning]


async def test_a_line_from_before_a_flood_is_found_after_a_reboot(daemon):
    handle = logged_shell(daemon, title="night")
    run(daemon, handle, r"printf 'the \e[1mneedle\e[0m\n'; seq 2000000")
    await eventually(lambda: screen_on_disk_has(daemon, "2000000"))
    daemon.reboot()
    assert daemon.call("terminal.show", terminal=handle)["terminal"]["status"] == "lost"
    found = daemon.call("terminal.search", pattern="^the needle$")
    ((match,), truncated) = found["matches"], found["truncated"]
    assert (match["terminal"], match["source"], truncated) == (handle, "log", False)
    after = daemon.call("terminal.read", terminal=handle, cursor=match["cursor"], limit=3)
    assert after["lines"] == ["the needle", "1", "2"]
    lines = on_disk(folder_of(daemon, handle))
    assert numbers(lines) == list(range(1, 2_000_001))
    assert text(daemon, "terminal", "read", "night", "--cursor", 0).splitlines() == lines


async def test_no_line_is_lost_or_repeated_by_restarts_resizes_and_clears(new_daemon):
    daemon, rng = new_daemon(), random.Random(3)
    daemon.configure("[limits]\nscrollbackLines = 0\nringBytes = 1048576\n")
    daemon.start()
    # Between two bursts the program waits, so no kill finds a read in flight, which would be lost.
    burst = r"seq $((n*100000+1)) $((n*100000+100000)); printf '\e[H\e[2J\e[3Jburst %s\n' $n"
    script = f"stty -echo; echo go; while read n; do {burst}; done; printf 'no line feed'"
    handle = create(daemon, argv=["bash", "-c", script], log=True, exitWithCommand=True)
    wait(daemon, handle, "text", pattern="^go$")
    for n, how in enumerate([signal.SIGKILL, signal.SIGTERM] * 2 + [signal.SIGKILL]):
        daemon.call("terminal.send", terminal=handle, text=f"{n}\n")
        daemon.call("terminal.resize", terminal=handle, cols=rng.randint(30, 200), rows=rng.randint(3, 60))
        if how == signal.SIGKILL:
            wait(daemon, handle, "text", pattern=f"burst {n}")
        daemon.restart(how)
        wait(daemon, handle, "text", pattern=f"burst {n}")
    daemon.call("terminal.send", terminal=handle, keys=["C-d"])
    wait(daemon, handle, "exit")
    for _ in range(2):
        lines, truncated = read_all(daemon, handle)
        assert (numbers(lines), truncated) == (list(range(1, 500_001)), False)
        assert lines[-2:] == ["burst 4", "no line feed"]
        daemon.restart(signal.SIGKILL)
    await eventually(lambda: on_disk(folder_of(daemon, handle)) == lines)


async def test_a_reboot_in_a_flood_leaves_an_unbroken_start(daemon):
    handle = create(daemon, argv=["seq", "999999999"], log=True)
    folder = folder_of(daemon, handle)
    await eventually(lambda: any(path.stat().st_size > 2**21 for path in folder.glob("0*.log")))
    daemon.reboot()
    lines, truncated = read_all(daemon, handle)
    found = numbers(lines[:-1])  # the last may have been cut short
    assert (found, truncated, len(found) > 10**5) == (list(range(1, len(found) + 1)), False, True)
    assert on_disk(folder) == lines
    assert daemon.call("terminal.read", terminal=handle, limit=2)["lines"] == lines[-2:]


async def test_a_log_is_private_plain_and_current_and_goes_with_its_terminal(shared):
    handle = logged_shell(shared, cols=30)
    run(shared, handle, r"seq 300; printf '\e[31m1%%\r\e[0m%s\n' " + "é" * 70)
    folder = folder_of(shared, handle)
    await eventually(lambda: on_disk(folder)[-2:] == ["300", "é" * 70])
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    assert folder.stat().st_mode & 0o777 == 0o700
    for limit in None, 250:
        read = shared.call("terminal.read", terminal=handle, limit=limit)
        assert (read["truncated"], read["limited"]) == (False, bool(limit))
        assert numbers(read["lines"])[-248:] == list(range(53, 301))
    run(shared, handle, "clear")
    assert not numbers(shared.call("terminal.read", terminal=handle)["lines"])
    matches = shared.call("terminal.search", terminal=handle, pattern="^(1|300)$")["matches"]
    assert [(match["line"], match["source"]) for match in matches] == [("1", "log"), ("300", "log")]
    shared.call("terminal.close", terminal=handle)
    assert not folder.exists()


async def test_a_deleted_log_warns_and_carries_on(shared):
    handle = logged_shell(shared)
    folder = folder_of(shared, handle)
    run(shared, handle, "seq 1000")
    await eventually(lambda: "1000" in on_disk(folder))
    assert not warnings(shared)
    shutil.rmtree(folder)
    assert handle in warnings(shared)[0]
    run(shared, handle, "seq 1001 2000")
    await eventually(lambda: "2000" in on_disk(folder))
    lines, truncated = read_all(shared, handle)
    assert (numbers(lines)[-1000:], truncated) == (list(range(1001, 2001)), True)
    assert shared.call("terminal.search", terminal=handle, pattern="^1$")["truncated"]
    shared.call("terminal.close", terminal=handle)
    assert not warnings(shared)


async def test_a_full_disk_warns_harms_no_terminal_and_loses_nothing_that_fits_in_memory(new_daemon):
    daemon = new_daemon()
    daemon.configure("[limits]\nscrollbackLines = 100\n")
    (daemon.home / "terminals").mkdir(0o700)
    mount = 'mount -t tmpfs -o size=2m,mode=700 none "$ORCA_HOME/terminals" && exec "$@"'
    daemon.start(launcher=(need("unshare"), "-Urm", "sh", "-c", mount, "sh", ORCA))
    handle, filler = logged_shell(daemon), daemon.home / "terminals" / "filler"
    run(daemon, handle, f"cat /dev/zero > {filler}; seq 50000")
    await eventually(lambda: warnings(daemon))
    assert "No space left" in warnings(daemon)[0]
    assert numbers(read_all(daemon, handle)[0]) == list(range(1, 50_001))
    run(daemon, handle, f"rm {filler}")
    await eventually(lambda: not warnings(daemon))
    count = f"cat {folder_of(daemon, handle)}/*.log | grep -cx '[0-9][0-9]*'"
    assert daemon.call("terminal.run", terminal=handle, command=count)["output"] == "50000\n"

    run(daemon, handle, "seq -f %0100.0f 150000")  # more than the disk and the memory hold together
    lines, truncated = read_all(daemon, handle)
    assert (numbers(lines)[-50_000:], truncated) == (list(range(100_001, 150_001)), True)
    assert warnings(daemon)


async def test_the_settings_choose_who_is_logged_and_how_much(daemon):
    def log_path(*flags):
        return result(daemon, "terminal", "create", *flags)["terminal"]["logPath"]

    assert (log_path(), bool(log_path("--log"))) == (None, True)
    text(daemon, "settings", "set", "terminal.log", "true")
    assert (bool(log_path()), log_path("--no-log")) == (True, None)
    with Client(home=daemon.home) as client:
        assert client.terminal_create(log=False).terminal.log_path is None
        handle = client.terminal_create().terminal.handle
        client.settings_set("limits.logBytes", 2**20)
        client.terminal_wait(handle, "prompt")
        run(daemon, handle, "seq 400000")
        folder = folder_of(daemon, handle)
        await eventually(lambda: "400000" in on_disk(folder)[-2:])
        assert sum(path.stat().st_size for path in folder.iterdir()) <= 2**20
        found = client.terminal_search("^(1|300000)$", terminal=handle)
        assert ([match.line for match in found.matches], found.truncated) == (["300000"], True)
        assert not warnings(daemon)

        client.settings_set("terminal.storeContents", False)
        await eventually(lambda: not list(folder.parent.glob("*.log")))
        created = client.terminal_create(log=True)
        assert (created.terminal.log_path, "storeContents" in created.warnings[0]) == (None, True)
        run(daemon, handle, "seq 400001 600000")
        daemon.restart()
        assert not list(folder.parent.glob("*.log"))
        daemon.call("settings.set", key="terminal.storeContents", value=True)
        run(daemon, handle, "seq 600001 620000")
        lines, truncated = read_all(daemon, handle)
        assert (numbers(lines)[-20_000:], truncated) == (list(range(600_001, 620_001)), True)


@pytest.mark.parametrize("log", [False, True])
async def test_exited_terminals_are_searched_from_their_files_also_by_a_later_daemon(daemon, log):
    handle = create(daemon, command="seq 10; printf 'la''st'", exitWithCommand=True, log=log)
    wait(daemon, handle, "exit")
    await eventually((daemon.home / "terminals" / f"{handle}.ring").exists)
    for _ in range(2):
        matches = daemon.call("terminal.search", pattern="^(7|last)$")["matches"]
        assert [(match["line"], match["fromEnd"]) for match in matches] == [("7", 5), ("last", 1)]
        daemon.restart()
    (daemon.home / "terminals" / f"{handle}.screen").unlink()
    found = daemon.call("terminal.search", pattern="^7$")
    assert (len(found["matches"]), found["truncated"]) == ((1, False) if log else (0, True))
