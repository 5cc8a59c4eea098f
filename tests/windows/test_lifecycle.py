"""Starting, stopping and crashing the daemon on Windows."""

import json
import time

import pytest

from tests.pty.recorder import eventually
from tests.windows.host import ORCA
from tests.windows.wine import windows_path

DETACH = "\x1d"
AGENT = """
import os, time
print("agent", os.getpid())
while True:
    print(".", end="", flush=True)
    time.sleep(0.5)
"""


@pytest.mark.parametrize("how", ["stop", "crash"])
async def test_terminals_end_with_the_daemon_and_come_back_lost_and_readable(wine, host, rpc, how):
    script = wine.root / "agent.py"
    script.write_text(AGENT)
    argv = [windows_path(wine.python), windows_path(script)]
    terminal = (await rpc.call("terminal.create", shell="cmd", title="agent", argv=argv))["terminal"]
    line = (await rpc.wait("agent", "text", pattern=r"^agent \d+$"))["match"]
    pids = {terminal["pid"], int(line.split()[1])}
    seen = time.time()
    assert host.running(*pids) == pids

    if how == "crash":  # that leaves the screen as it was last stored
        stored = host.home / "terminals" / f"{terminal['handle']}.screen"
        await eventually(lambda: stored.exists() and stored.stat().st_mtime > seen + 1)
    getattr(host, how)()
    assert not host.running(*pids)

    host.resume()
    (shown,) = host.call("terminal.list")["terminals"]
    assert (shown["handle"], shown["status"], shown["exitCode"]) == (terminal["handle"], "lost", None)
    assert line in host.call("terminal.read", terminal="agent")["lines"]
    host.call("terminal.restart", terminal="agent")
    again = host.call("terminal.wait", terminal="agent", for_="text", pattern=r"^agent \d+$", since=0)[
        "match"
    ]
    lines = host.call("terminal.read", terminal="agent")["lines"]
    assert [text for text in lines if text.startswith("agent")] == [line, again]
    host.call("terminal.close", terminal="agent")
    assert host.call("terminal.list")["terminals"] == []


def test_the_cli_starts_a_daemon_that_outlives_it_and_stops_it(idle_host):
    host = idle_host
    created = host.json("terminal", "create", "--shell", "cmd", "--title", "démo")["terminal"]
    pids = {json.loads((host.home / "runtime.json").read_text())["pid"], created["pid"]}

    host.json("terminal", "send", "--terminal", "démo", "--text", "set /a 6*7", "--enter")
    host.json("terminal", "wait", "--terminal", "démo", "--for", "text", "--pattern", "^42")
    assert "42" in host.cli("terminal", "read", "--terminal", "démo").stdout
    assert "démo" in host.cli("terminal", "list").stdout
    assert host.running(*pids) == pids

    second = host.cli("serve", "--port", "0", "--json")
    assert "already running" in json.loads(second.stdout)["error"]["message"]

    assert host.json("stop")["wasRunning"]
    assert not host.running(*pids)
    assert not host.json("stop")["wasRunning"]


async def test_the_cli_attaches_in_a_console_and_detaches(wine, rpc):
    inner = await rpc.create(shell="cmd", command="echo inside")
    argv = [windows_path(wine.python), *ORCA, "terminal", "attach", inner]
    console = await rpc.create(shell="cmd", argv=argv, exitWithCommand=True)
    await rpc.wait(console, "text", pattern="inside")
    await rpc.call("terminal.send", terminal=console, text="echo %OS%", enter=True)
    await rpc.wait(inner, "text", pattern="^Windows_NT$")
    await rpc.call("terminal.send", terminal=console, text=DETACH)
    assert (await rpc.wait(console, "exit"))["exitCode"] == 0
    assert (await rpc.call("terminal.show", terminal=inner))["terminal"]["status"] == "running"
