"""Disk writes and CPU time for unwatched terminals that are full, and redraw one row a second."""

import time

from tests.benchmarks import usage
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result
from tests.benchmarks.workloads import program


def measure(bench):
    count, seconds, log = bench.size.busy_terminals, bench.size.redraw_seconds, bench.workloads.long("log")
    with bench.hosts(Orca) as (orca,):
        pid = orca.process.pid
        for _ in range(count):
            stream = orca.open().until()
            log.fill_scrollback(stream)
            stream.run(program("clock") + " $READY")
            stream.until(b"Working").disconnect()
        time.sleep(2 * bench.size.idle_seconds)  # the scrollback is still being stored for the first time
        written, cpu = usage.disk_bytes(pid), orca.cpu_seconds()
        time.sleep(seconds)
        written, cpu = usage.disk_bytes(pid) - written, orca.cpu_seconds() - cpu
        for terminal in orca.daemon.call("terminal.list")["terminals"]:
            rows = orca.daemon.call("terminal.read", terminal=terminal["handle"], screen=True)["lines"]
            assert any(row.startswith("Working") for row in rows), rows
        on_disk = usage.disk_bytes(pid) > 0
    work = f"{count} terminals that redraw a row a second"
    if on_disk:  # Linux counts nothing for a temporary folder that is in memory
        yield Result(f"{work}, disk writes", written / seconds / 1e6, " MB/s", "under", 0.1)
    yield Result(f"{work}, CPU", cpu / seconds * 100, "%", "under", 3)
