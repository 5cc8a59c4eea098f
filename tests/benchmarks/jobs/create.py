"""From asking for a terminal until its first prompt has reached the client."""

import time

from tests.benchmarks.report import Result, Table

_ROW = "Create until the first prompt, ms"


def measure(bench):
    table = Table("A new terminal")
    with bench.hosts() as hosts:
        for host in bench.turns(hosts):
            with host.terminal() as first:
                streams = set()
                for _ in range(bench.size.repeats):
                    started = time.perf_counter()
                    streams.add(host.open_beside(first).until())
                    table.add(_ROW, host.name, (time.perf_counter() - started) * 1000)
                for stream in streams - {first}:
                    host.close(stream)
    yield table
    yield Result("Create until the first prompt", table.ratio(_ROW, "tmux"), "× tmux", "at most", 1.3)
