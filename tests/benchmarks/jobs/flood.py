"""Key echo while another terminal prints without end, and then Ctrl-C in that terminal."""

import collections
import time

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.hosts.ttyd import Ttyd
from tests.benchmarks.keyboard import echo_times, let_run, percentile_99, start_echoing
from tests.benchmarks.report import Result, Table

_BUILD_UP_SECONDS = 0.15  # for buffers and backlogs to fill
_MOST_ROUNDS = 3
_ECHO, _TAIL = "Key echo, ms", "Key echo, 99th percentile, ms"
_PROMPT, _SCREEN = "Ctrl-C to the prompt, ms", "Ctrl-C to an up-to-date screen, ms"


def measure(bench):
    workloads = [bench.workloads.short(name) for name in bench.workload_names]
    with bench.hosts(Orca, Ttyd, Tmux) as hosts:
        for workload in workloads:
            name = workload.name
            table, echoes = Table(f"During a flood: {name}"), collections.defaultdict(list)
            for host in bench.turns(hosts, _MOST_ROUNDS):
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
                table.add(_TAIL, host, percentile_99(times))
            yield table
            work = f"Ctrl-C in a flood, {name}"
            yield Result(f"{work}, to the screen", table.ratio(_SCREEN, "tmux"), "× tmux", "at most", 2)
            yield Result(f"{work}, slowest to the prompt", table.worst(_PROMPT), " ms", "at most", 200)
            work = f"Key echo beside a flood, {name}, 99th percentile"
            yield Result(work, table.median(_TAIL), " ms", "under", 20)


def _interrupt(host, flood, table):
    started = time.perf_counter()
    flood.type(b"\x03")
    flood.until()
    table.add(_PROMPT, host.name, (time.perf_counter() - started) * 1000)
    if host.keeps_screens:
        host.screen_at_prompt(flood)
        table.add(_SCREEN, host.name, (time.perf_counter() - started) * 1000)
