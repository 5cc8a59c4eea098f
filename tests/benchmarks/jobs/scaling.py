"""How the daemon's CPU time grows with subscribers, output and busy terminals."""

import contextlib
import time

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result, Table
from tests.benchmarks.stream import until_all

_CPU = "Daemon CPU, s"


def measure(bench):
    short, long = bench.workloads.short("log"), bench.workloads.long("log")
    base = "1 terminal, 1 subscriber"
    # Each has its workload, terminals, subscribers to a terminal, and how many times the work that is.
    cases = [
        (base, short, 1, 1, 1),
        *((f"{count} subscribers", short, 1, count, count) for count in bench.size.subscribers),
        ("10 times the output", long, 1, 1, 10),
        ("10 terminals at once", short, 10, 1, 10),
    ]
    table = Table(f"Scaling, from a {short.megabytes:.1f} MB log")
    with bench.hosts(Orca) as (orca,):
        for name, workload, terminals, subscribers, _ in bench.turns(cases):
            cpu, elapsed = _cost(orca, workload, terminals, subscribers)
            table.add(name, _CPU, cpu)
            table.add(name, "Elapsed, s", elapsed)
    yield table
    for name, *_, work in cases[1:]:
        growth = table.median(name, _CPU) / table.median(base, _CPU)
        yield Result(f"CPU for {name}", growth, "×", "at most", work)


def _cost(orca, workload, terminals, subscribers):
    with contextlib.ExitStack() as stack:
        typists = [stack.enter_context(orca.terminal()) for _ in range(terminals)]
        streams = list(typists)
        for typist in typists * (subscribers - 1):
            streams.append(orca.connect().subscribe(typist.handle).until())
            stack.callback(streams[-1].disconnect)
        for stream in streams:
            stream.kept = []
        cpu, started = orca.cpu_seconds(), time.perf_counter()
        for typist in typists:
            workload.start(typist)
        until_all(streams)
        for typist in typists:
            orca.screen(typist)
        cost = orca.cpu_seconds() - cpu, time.perf_counter() - started
        for stream in streams:
            workload.check_bytes(stream)
        for typist in typists:
            workload.check_lines(orca.lines(typist))
        return cost
