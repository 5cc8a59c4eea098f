"""From the moment that an agent draws its permission dialog until a subscriber hears that it is blocked."""

import time

from orca_client import Changed, Client
from tests.benchmarks.agent_scenes import Player
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result, Table
from tests.support.rpc import DEADLINE

_MOST_ROUNDS = 3


def measure(bench):
    table = Table("From a permission dialog to the `blocked` event, ms")
    players = [Player(bench.folder, *item) for item in bench.workloads.agents.items()]
    with bench.hosts(Orca) as (orca,), Client(home=orca.daemon.home, autostart=False) as client:
        for player in bench.turns(players, _MOST_ROUNDS):
            table.add(player.name, orca.name, _latency(client, player, bench.folder / "drawn") * 1000)
    yield table
    for player in players:
        yield Result(
            f"A dialog of {player.name} is known, slowest", table.worst(player.name), " ms", "under", 250
        )


def _latency(client, player, drawn):
    drawn.write_text("")
    with client.events_subscribe() as events:
        handle = player.start(client, player.name, "dialog", drawn)
        while True:
            event, heard = events.receive(DEADLINE), time.monotonic()
            program = (
                isinstance(event, Changed) and event.terminal.handle == handle and event.terminal.program
            )
            # The recording begins with another dialog, which is played at once.
            if program and program.state == "blocked" and drawn.read_text():
                break
    assert (program.name, program.reason) == (player.name, "permission"), program
    client.terminal_close(handle)
    return heard - float(drawn.read_text())
