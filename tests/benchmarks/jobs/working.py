"""The daemon's CPU time for many agents at work, beside the same output from programs with no profile."""

import itertools
import time

from orca_client import Client
from tests.benchmarks.agent_scenes import Player
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result, Table

_MOST_ROUNDS = 3
_CPU, _WITH, _WITHOUT = "Daemon CPU, % of a core", "As agents", "With no profile"


def measure(bench):
    count, seconds = bench.size.busy_terminals, bench.size.steady_seconds
    table, gate = Table(f"{count} working agents"), bench.folder / "working"
    players = [Player(bench.folder, *item) for item in bench.workloads.agents.items()]
    cast = list(itertools.islice(itertools.cycle(players), count))
    with bench.hosts(Orca) as (orca,), Client(home=orca.daemon.home, autostart=False) as client:
        for column in bench.turns([_WITH, _WITHOUT], _MOST_ROUNDS):
            gate.touch()
            names = [player.name if column == _WITH else "unprofiled" for player in cast]
            handles = [
                player.start(client, name, "work", gate) for player, name in zip(cast, names, strict=True)
            ]
            for handle in handles:
                assert client.terminal_wait(
                    handle, "text", pattern=r"reply \d+ line", timeout_ms=30_000
                ).satisfied, client.terminal_read(handle, screen=True).lines
            time.sleep(seconds / 2)
            cpu, started = orca.cpu_seconds(), time.perf_counter()
            time.sleep(1.5 * seconds)
            table.add(_CPU, column, (orca.cpu_seconds() - cpu) / (time.perf_counter() - started) * 100)
            for handle, name in zip(handles, names, strict=True):
                explained = client.terminal_explain(handle)
                assert explained.program and explained.profile == (name if column == _WITH else None), (
                    explained
                )
            gate.unlink()
            for handle in handles:
                client.terminal_close(handle)
    yield table
    ratio = table.ratio(_CPU, _WITHOUT, _WITH)
    yield Result(f"{count} working agents, CPU", ratio, "× no profile", "at most", 1.2)
