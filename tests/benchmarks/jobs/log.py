"""A long coloured log to one subscriber."""

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result, Table
from tests.benchmarks.throughput import SPEED, SPEED_TO_SCREEN, time_printing


def measure(bench):
    log = bench.workloads.log
    table = Table(f"A {log.megabytes:.0f} MB coloured log")
    with bench.hosts() as hosts:
        for host in bench.turns(hosts):
            with host.terminal() as stream:
                time_printing(host, stream, log, table)
                if isinstance(host, Orca):
                    log.check_lines(host.lines(stream))
    yield table
    yield Result("Log throughput", table.ratio(SPEED, "ttyd"), "× ttyd", "at least", 0.8)
    yield Result("Log throughput", table.ratio(SPEED, "tmux"), "× tmux", "at least", 4)
    yield Result("Log throughput", table.ratio(SPEED, "terminado"), "× terminado")
    yield Result("Log throughput", table.ratio(SPEED, "bare PTY"), "× bare PTY")
    to_screen = table.median(SPEED_TO_SCREEN) / table.median(SPEED, "ttyd")
    yield Result("Log throughput, until our screen is read too", to_screen, "× ttyd")
