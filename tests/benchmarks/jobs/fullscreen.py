"""What htop and Vim printed, replayed as fast as each host takes it."""

from tests.benchmarks.report import Result, Table
from tests.benchmarks.throughput import SPEED, SPEED_TO_SCREEN, time_printing


def measure(bench):
    with bench.hosts() as hosts:
        for replay in bench.workloads.replays:
            table, screens = Table(f"{replay.megabytes:.1f} MB of {replay.name}"), []
            for host in bench.turns(hosts):
                with host.terminal() as stream:
                    time_printing(host, stream, replay, table)
                    if host.keeps_screens:
                        screens.append(host.screen(stream))
            differing = [rows for rows in zip(*screens, strict=True) if len(set(rows)) > 1]
            assert not differing, f"our screen and tmux's differ after {replay.name}: {set(differing[0])}"
            yield table
            yield Result(f"{replay.name} throughput", table.ratio(SPEED, "ttyd"), "× ttyd")
            yield Result(
                f"{replay.name} throughput, to the screen", table.ratio(SPEED_TO_SCREEN, "tmux"), "× tmux"
            )
