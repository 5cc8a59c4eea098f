"""The memory and CPU time of many shells at their prompts. The shells' own are not counted."""

import time

from tests.benchmarks import usage
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.report import Result, Table

_RSS, _PSS = "Server RSS, KiB a terminal", "Server PSS, KiB a terminal"
_ALL = "Private memory with the keeper and whole rings, KiB a terminal"
_CPU = "CPU while idle, % of a core"


def measure(bench):
    count, seconds = bench.size.idle_terminals, bench.size.idle_seconds
    table = Table(f"{count:,} idle terminals")
    for kind in (Orca, Tmux):  # one at a time, to halve the PTYs that the machine must allow
        with bench.hosts(kind) as (host,):
            host.leave_idle(1)  # what is paid once, such as the keeper, is no terminal's
            before, cpu = _memory(host), host.cpu_seconds()
            host.leave_idle(count // 10)
            tenth = host.cpu_seconds() - cpu
            host.leave_idle(count - count // 10)
            whole = host.cpu_seconds() - cpu
            time.sleep(seconds)  # new screens are still being stored
            cpu = host.cpu_seconds()
            time.sleep(seconds)
            table.add(_CPU, host.name, (host.cpu_seconds() - cpu) / seconds * 100)
            for row, kibibytes in _memory(host).items():
                table.add(row, host.name, (kibibytes - before[row]) / count)
            table.add("Server RSS with one terminal, MiB", host.name, before[_RSS] / 1024)
            table.add(f"CPU to create the first {count // 10:,}, s", host.name, tenth)
            table.add(f"CPU to create all {count:,}, s", host.name, whole)
            if kind is Orca:
                running = [
                    t for t in host.daemon.call("terminal.list")["terminals"] if t["status"] == "running"
                ]
                assert len(running) == count + 1
    yield table
    yield Result("An idle terminal, the daemon's RSS", table.median(_RSS), " KiB", "at most", 45)
    yield Result("An idle terminal, with the keeper and its ring", table.median(_ALL), " KiB", "at most", 66)
    yield Result(f"CPU with {count:,} idle terminals", table.median(_CPU), "%", "at most", 1)


def _memory(host):
    server = usage.memory(host.process.pid)
    everything = host.private_memory() if isinstance(host, Orca) else server["Pss_Anon"]
    return {_RSS: server["Rss"], _PSS: server["Pss"], _ALL: everything}
