"""Key echo while another terminal prints without end, and then Ctrl-C in that terminal."""

import collections
import statistics
import time

from tests.benchmarks.keyboard import echo_times, let_run, start_echoing
from tests.benchmarks.report import Result, Table

_BUILD_UP_SECONDS = 0.15  # for buffers and backlogs to fill
_ECHO, _TAIL = "Key echo, ms", "Key echo, 99th percentile, ms"
_PROMPT, _SCREEN = "Ctrl-C to the prompt, ms", "Ctrl-C to an up-to-date screen, ms"


def measure(bench):
    with bench.hosts() as hosts:
        for workload in [bench.workloads.short_log, *bench.workloads.replays]:
            name = workload.name.removeprefix("short ")
            table, echoes = Table(f"During a flood of {name} output"), collections.defaultdict(list)
            for host in bench.turns(hosts):
                with host.terminal() as quiet, host.terminal() as flood:
                    start_echoing(quiet)
                    workload.prepare(flood)
                    for _ in range(bench.size.floods):
                        workload.start_flood(flood)
                        let_run(_BUILD_UP_SECONDS, flood)
                        echoes[host.name] += echo_times(quiet, bench.size.keys // bench.size.floods, flood)
                        _interrupt(host, flood, table)
            for host, times in echoes.items():
                table.add(_ECHO, host, *times)
                table.add(_TAIL, host, statistics.quantiles(times, n=100, method="inclusive")[-1])
            yield table
            work = f"Key echo beside a flood ({name}), 99th percentile"
            yield Result(work, table.median(_TAIL), " ms", "under", 20)
            yield Result(work, table.ratio(_TAIL, "tmux"), "× tmux")
            yield Result(f"Ctrl-C in a flood ({name}), slowest", table.worst(_PROMPT), " ms", "at most", 200)


def _interrupt(host, flood, table):
    started = time.perf_counter()
    flood.type(b"\x03")
    flood.until()
    table.add(_PROMPT, host.name, (time.perf_counter() - started) * 1000)
    if host.keeps_screens:
        host.screen(flood)
        table.add(_SCREEN, host.name, (time.perf_counter() - started) * 1000)
