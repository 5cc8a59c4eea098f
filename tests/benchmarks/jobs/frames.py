"""Many full-screen programs that draw at a steady rate, all watched: the server's CPU time, and key echo."""

import collections
import fcntl
import time

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.keyboard import echo_times, let_run, percentile_99, start_echoing
from tests.benchmarks.report import Result, Table
from tests.benchmarks.workloads import program

_RATE = 30
_FRAME_BYTES = 4000  # of htop's recording; about one repaint of its list
_MOST_ROUNDS = 3
_CPU, _TAIL = "Server CPU, % of a core", "Key echo, 99th percentile, ms"


def measure(bench):
    title = f"{bench.size.busy_terminals} full-screen programs at {_RATE} frames a second"
    table, echoes = Table(title), collections.defaultdict(list)
    replay = bench.workloads.short("htop")
    gate = bench.folder / "gate"
    with bench.hosts(Orca, Tmux) as hosts:
        for host in bench.turns(hosts, _MOST_ROUNDS):
            with host.terminal() as quiet, host.terminal() as busy:
                start_echoing(quiet)
                _start_programs(bench.size.busy_terminals, host, busy, replay, gate)
                let_run(bench.size.steady_seconds / 4, busy)
                _measure_cpu(host, busy, bench.size.steady_seconds, table)
                echoes[host.name] += echo_times(quiet, 3 * bench.size.keys, busy)
                gate.unlink()
    for name, times in echoes.items():
        table.add("Key echo, ms", name, *times)
        table.add(_TAIL, name, percentile_99(times))
    yield table
    yield Result(f"{title}, CPU", table.ratio(_CPU, "tmux"), "× tmux", "under", 1)
    yield Result(f"{title}, key echo at the 99th percentile", table.median(_TAIL), " ms", "under", 10)


def _start_programs(count, host, stream, replay, gate):
    """All on one connection. They wait at a gate, so that none draws while the others are being started."""
    with gate.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for _ in range(count):
            host.open_beside(stream).until()
            host.type_into_newest(stream)
            replay.prepare(stream)
            stream.run(program("frames", replay.path, _FRAME_BYTES, _RATE, gate) + " $READY")


def _measure_cpu(host, stream, seconds, table):
    stream.kept = []
    cpu, started = host.cpu_seconds(), time.perf_counter()
    let_run(seconds, stream)
    elapsed = time.perf_counter() - started
    table.add(_CPU, host.name, (host.cpu_seconds() - cpu) / elapsed * 100)
    # A host that could not keep up would look cheap. This row would show it.
    table.add("Output delivered, MB/s", host.name, len(stream.take_kept()) / elapsed / 1e6)
