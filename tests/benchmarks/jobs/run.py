"""`terminal.run` of `true` in bash over one open connection, beside typing it into a bare PTY."""

import statistics

from tests.benchmarks.hosts.bare import Bare
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result, Table
from tests.benchmarks.stream import milliseconds

_ROW = "Median of a round, ms"


def _call(stream, command):
    result = stream.ask("run", command=command)
    assert (result["completed"], result["exitCode"], result["output"]) == (True, 0, ""), result


def measure(bench):
    table = Table("Running `true` in bash")
    with bench.hosts(Orca, Bare) as hosts:
        for host in bench.turns(hosts):
            with host.terminal() as stream:
                run = _call if isinstance(host, Orca) else type(stream).run
                times = [milliseconds(run, stream, "true") for _ in range(5 * bench.size.repeats)]
                table.add(_ROW, host.name, statistics.median(times))
    yield table
    yield Result("`run` of `true`, median", table.median(_ROW), " ms", "under", 5)
    yield Result("`run` of `true`, median", table.ratio(_ROW, "bare PTY"), "× bare PTY")
