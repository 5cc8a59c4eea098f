"""Slow calls through a real restart of the daemon."""

import asyncio
import json
import os
import signal
import subprocess

import pytest

from orca_client import AsyncClient, OrcaError
from orca_daemon.calling import lasting
from tests.support.cable import Cable
from tests.support.cli import create, wait
from tests.support.daemon import ORCA
from tests.support.rpc import DEADLINE
from tests.support.window import until

STOPS = pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stop", "crash"])


class Gap:
    """Lets a command act while no daemon runs: `before` holds it until then, and `after` says it is done."""

    def __init__(self, folder):
        self._go, self._done = folder / "go", folder / "done"
        self.before, self.after = f"until [ -e {self._go} ]; do sleep 0.05; done", f"touch {self._done}"

    def restart(self, daemon, how):
        daemon.stop(how)
        self._go.touch()
        until(self._done.exists)
        daemon.resume()


@STOPS
def test_waits_miss_nothing_that_happens_in_the_gap(daemon, tmp_path, how):
    gap = Gap(tmp_path)
    half = f"echo port 1; seq 99; printf 'port '; {gap.before}; echo 2; echo port 3; seq 99; echo port 4"
    create(daemon, title="text", command=f"{half}; {gap.after}; cat")
    create(daemon, title="status", command=f"{gap.before}; (exit 7)")
    create(daemon, title="exit", command=f"{gap.before}; exit 8")
    wait(daemon, "text", "text", pattern="^port $", since=0)
    lines = ["text --pattern port.\\d", "status prompt", "status settled", "exit exit"]
    waits = []
    with Cable(daemon.url) as cable:
        env = daemon.env | {"ORCA_URL": f"http://{cable.address}", "ORCA_TOKEN": daemon.token}
        for line in lines:
            command, attempts = [ORCA, "terminal", "wait", *line.split()], cable.attempts
            waits.append(subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True))
            cable.await_attempts(attempts + (2 if line.endswith(("prompt", "exit")) else 3))
        daemon.call("terminal.rename", terminal="exit", title="renamed")
        gap.restart(daemon, how)
        outcomes = [(each.communicate(timeout=DEADLINE)[0], each.returncode) for each in waits]
    assert outcomes == [("port 2\n", 0), ("7\n", 0), ("7\n", 0), ("8\n", 0)]


@pytest.mark.parametrize("ending", ["crash", "stop", "stop after a crash"])
async def test_a_wait_brings_back_only_a_daemon_that_crashed(daemon, monkeypatch, ending):
    monkeypatch.setattr(os, "environ", daemon.env)
    monkeypatch.setattr(lasting, "REVIVE_SECONDS", 0.2)
    handle = create(daemon)
    async with AsyncClient(home=daemon.home, outage_seconds=DEADLINE if ending == "crash" else 1) as client:
        await client.status_get()
        waiting = asyncio.create_task(client.terminal_wait(handle, "exit"))
        for _ in range(3):
            await client.status_get()
        if ending != "stop":
            daemon.stop(signal.SIGKILL)
        if ending != "crash":
            daemon.cli("stop")
            with pytest.raises(OrcaError, match="did not come back"):
                await waiting
            assert json.loads(daemon.cli("stop", "--json").stdout)["result"]["wasRunning"] is False
            return
        runtime = daemon.home / "runtime.json"
        await asyncio.to_thread(until, lambda: json.loads(runtime.read_text())["pid"] != daemon.ready["pid"])
        await asyncio.to_thread(daemon.cli, "terminal", "send", handle, "exit 4", "--enter")
        assert (await waiting).exit_code == 4


async def test_closing_the_client_ends_a_wait_for_the_daemon(daemon):
    client = AsyncClient(home=daemon.home, autostart=False, outage_seconds=3600)
    waiting = asyncio.create_task(client.terminal_wait(create(daemon), "exit"))
    for _ in range(3):
        await client.status_get()
    daemon.stop()
    with pytest.raises(OrcaError):
        await client.status_get()
    await client.close()
    with pytest.raises(OrcaError, match="closed"):
        await asyncio.wait_for(waiting, DEADLINE)


def test_also_since_adds_what_has_scrolled_away_but_nothing_that_was_erased_before(daemon):
    script = r"stty -echo; printf 'old\rnew'; read; echo er; seq 99; echo end; cat"
    wait(daemon, create(daemon, title="t", command=script), "text", pattern="^new$")
    offset = daemon.call("terminal.show", terminal="t")["offset"]
    daemon.call("terminal.send", terminal="t", enter=True)
    wait(daemon, "t", "text", pattern="^end")
    assert wait(daemon, "t", "text", pattern="old|new.*", alsoSince=offset)["match"] == "newer"
    old = daemon.call(
        "terminal.wait", terminal="t", for_="text", pattern="old", alsoSince=offset, timeoutMs=0
    )
    assert not old["satisfied"]


@STOPS
@pytest.mark.parametrize("ends", ["in the gap", "after it"])
def test_a_run_goes_on_and_runs_once(daemon, tmp_path, how, ends):
    gap, handle, runs = Gap(tmp_path), create(daemon), tmp_path / "runs"
    pause = "true" if ends == "in the gap" else "read line"
    command = f"echo x >>{runs}; echo before; {gap.before}; echo gap; {gap.after}; {pause}; (exit 7)"
    with subprocess.Popen(
        [ORCA, "terminal", "run", handle, command], env=daemon.env, stdout=subprocess.PIPE, text=True
    ) as run:
        wait(daemon, handle, "text", pattern="^before")
        gap.restart(daemon, how)
        if ends == "after it":
            daemon.call("terminal.send", terminal=handle, enter=True)
        assert run.communicate(timeout=DEADLINE)[0].split() == ["before", "gap"]
    assert (run.returncode, runs.read_text()) == (7, "x\n")
    listed = daemon.call("terminal.commands", terminal=handle)["commands"]
    assert [(each["command"], each["exitCode"]) for each in listed] == [(command, 7)]


async def test_a_repeated_run_follows_the_first(daemon, rpc, tmp_path):
    handle, runs = await rpc.create(), tmp_path / "runs"
    command = f"echo x >>{runs}; echo begun; read a; echo $a!"
    once = {"terminal": handle, "command": command, "clientMutationId": "once"}
    together = [await rpc.start("terminal.run", **once) for _ in range(2)]
    await rpc.wait(handle, "text", pattern="^begun")
    assert (await rpc.call("terminal.run", **once, timeoutMs=1))["reason"] == "timeout"
    await rpc.call("terminal.send", terminal=handle, text="hi", enter=True)
    first, second = [(await call)["result"] for call in together]
    assert first == second and first["output"].split() == ["begun", "hi", "hi!"]

    await rpc.call("terminal.run", terminal=handle, command="echo later")
    assert (await rpc.refused("terminal.run", **once | {"command": "other"})).code == "invalid_argument"
    await rpc.call("terminal.restart", terminal=handle, force=True)
    await asyncio.to_thread(daemon.restart)
    assert daemon.call("terminal.run", **once) == first
    assert runs.read_text() == "x\n"
