"""A window that is dragged: many resizes of a terminal with a long scrollback."""

import time

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.keyboard import echo_times, let_run, start_echoing
from tests.benchmarks.report import Result, Table
from tests.benchmarks.screen_workloads import COLS, ROWS

_RATE = 30
_MOST_ROUNDS = 3
_SETTLED = "From the last resize until a key and the screen are back, s"


def measure(bench):
    count, lines, log = bench.size.resizes, bench.size.long_scrollback, bench.workloads.long("log")
    title = f"{count} resizes over {lines:,} lines of scrollback"
    table = Table(title)
    # In to narrower than the log's lines, and out to where it began.
    widths = [COLS - min(step, count - step) for step in range(1, count + 1)]
    with bench.hosts(Orca, config=f"[limits]\nscrollbackLines = {lines}\n") as hosts:
        for orca in bench.turns(hosts, _MOST_ROUNDS):
            with orca.terminal() as stream:
                log.fill_scrollback(stream, lines)
                start_echoing(stream)
                before = stream.ask("read", limit=lines)["lines"]
                cpu = orca.cpu_seconds()
                for cols in widths:
                    let_run(1 / _RATE, stream)
                    stream.send("terminal.resize", terminal=stream.handle, cols=cols, rows=ROWS)
                started = time.perf_counter()
                echo_times(stream, 1)
                stream.await_replies()
                orca.screen(stream)
                table.add(_SETTLED, orca.name, time.perf_counter() - started)
                table.add("Daemon CPU, s", orca.name, orca.cpu_seconds() - cpu)
                kept = set(stream.ask("read", limit=lines)["lines"])
                table.add("Lines lost", orca.name, sum(line not in kept for line in before[:-1]))
    yield table
    yield Result(f"{title}, until it answers", table.median(_SETTLED), " s", "under", 2)
