"""Key echo on a host with nothing else to do."""

import contextlib
import statistics

from tests.benchmarks.keyboard import echo_times, start_echoing
from tests.benchmarks.report import Result, Table

_ROW = "Median of a round, ms"
_TURN_KEYS = 10  # a machine's speed drifts within a second by more than the hosts differ


def measure(bench):
    table = Table("Key echo")
    with bench.hosts() as hosts:
        for _ in range(bench.size.rounds):
            with contextlib.ExitStack() as stack:
                streams = {host.name: stack.enter_context(host.terminal()) for host in hosts}
                times = {name: [] for name in streams}
                for stream in streams.values():
                    start_echoing(stream)
                for _ in range(bench.size.keys // _TURN_KEYS):
                    for name, stream in streams.items():
                        times[name] += echo_times(stream, _TURN_KEYS)
            for name, samples in times.items():
                table.add(_ROW, name, statistics.median(samples))
    yield table
    yield Result("Key echo, median", table.ratio(_ROW, "ttyd"), "× ttyd", "at most", 1.2)
