"""Key echo on a host with nothing else to do."""

import statistics

from tests.benchmarks.keyboard import echo_times, start_echoing
from tests.benchmarks.report import Result, Table

_ROW = "Median of a round, ms"


def measure(bench):
    table = Table("Key echo")
    with bench.hosts() as hosts:
        for host in bench.turns(hosts):
            with host.terminal() as stream:
                start_echoing(stream)
                table.add(_ROW, host.name, statistics.median(echo_times(stream, bench.size.keys)))
    yield table
    yield Result("Key echo, median", table.ratio(_ROW, "ttyd"), "× ttyd", "at most", 1.5)
