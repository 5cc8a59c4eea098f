"""What a log costs a flood, and how the cost of searching one grows with its size."""

import signal
import time

from tests.benchmarks import usage
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.jobs.throughput import TO_SCREEN, time_printing
from tests.benchmarks.report import Result, Table

_TIME, _MEMORY = "A search, ms", "The daemon's peak RSS, MiB"


class LoggingOrca(Orca):
    name = "Orca, with a log"

    def __init__(self, folder):
        super().__init__(folder, "[terminal]\nlog = true\n")


def measure(bench):
    yield from _flood(bench)
    yield from _growth(bench)


def _flood(bench):
    log = bench.workloads.long("log")
    table = Table(f"Printing {log.megabytes:.0f} MB with a log")
    with bench.hosts(Orca, LoggingOrca) as hosts:
        for host in bench.turns(hosts):
            with host.terminal() as stream:
                time_printing(host, stream, log, table)
                if isinstance(host, LoggingOrca):
                    _check_count(stream, log.output.count(b"\n"))
    yield table
    kept = 1 / table.ratio(TO_SCREEN, LoggingOrca.name)
    yield Result("A flood with a log", kept, "× without", "at least", 0.5)


def _check_count(stream, printed):
    """Besides what was printed, a terminal has a few command lines."""
    (searched,) = stream.ask("search", pattern="^READY", invert=True, count=True)["searched"]
    assert not searched["truncated"] and 0 <= searched["count"] - printed < 20, (searched, printed)


def _growth(bench):
    log, table = bench.workloads.long("log"), Table("Searching a log")
    rows = [f"{log.megabytes * times:.0f} MB of output" for times in (1, 10)]
    # A daemon for each, because one that has grown would hide the next search's growth.
    with bench.hosts(LoggingOrca, LoggingOrca) as hosts:
        cases = []
        for row, times, host in zip(rows, (1, 10), hosts, strict=True):
            stream = host.open().until()
            stream.run(f"echo needle; for n in {{1..{times}}}; do cat '{log.path}'; done")
            stream.disconnect()
            cases.append((row, host, stream.handle))
        for _, host, _ in cases:  # so that what the floods left in memory does not count
            host.restart(signal.SIGTERM)
        for row, host, handle in bench.turns(cases):
            usage.reset_peak(host.process.pid)
            started = time.perf_counter()
            result = host.daemon.call("terminal.search", terminal=handle, pattern="^(needle|no such line)$")
            table.add(row, _TIME, (time.perf_counter() - started) * 1000)
            table.add(row, _MEMORY, usage.peak(host.process.pid) / 1024)
            assert ([m["line"] for m in result["matches"]], result["truncated"]) == (["needle"], False), (
                result
            )
    yield table
    for column, what, limit in (_TIME, "time", 10), (_MEMORY, "peak memory", 1.05):
        growth = table.median(rows[1], column) / table.median(rows[0], column)
        yield Result(f"Searching 10 times the log, {what}", growth, "×", "at most", limit)
