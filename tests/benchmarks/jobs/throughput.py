"""Each workload, printed as fast as each host takes it, to one subscriber and an up-to-date screen."""

import time

from tests.benchmarks.bench import EVERY_HOST
from tests.benchmarks.hosts.orca import Orca, PythonOrca
from tests.benchmarks.hosts.terminado import Terminado
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.report import Result, Table
from tests.benchmarks.stream import PROMPT

_SPEED, TO_SCREEN = "MB/s to the last byte", "MB/s to an up-to-date screen"
_SLOW = (Terminado, Tmux, PythonOrca)  # they get the short form, or the run would take minutes more

# Waking for every frame would take a core's time from a host that sends many small ones.
_GATHER_SECONDS = 0.0005
_WORTH_WAKING_BYTES = 64 * 1024


def measure(bench):
    for name in bench.workload_names:
        bench.workloads.sample(name)  # so that no server runs while htop is recorded
    with bench.hosts(*EVERY_HOST, PythonOrca) as hosts:
        for name in bench.workload_names:
            table = _measure_workload(bench, hosts, name)
            yield table
            ours, python = table.median(TO_SCREEN), table.median(TO_SCREEN, PythonOrca.name)
            ttyd, tmux = table.median(_SPEED, "ttyd"), table.median(TO_SCREEN, "tmux")
            work = f"To a subscriber and the screen, {name}"
            yield Result(work, ours / ttyd, "× ttyd", "at least", 0.8)
            yield Result(work, ours / tmux, "× tmux", "at least", 5)
            yield Result(f"{work}, Python engine", python / tmux, "× tmux", "at least", 0.8)


def _measure_workload(bench, hosts, name):
    long, short = bench.workloads.long(name), bench.workloads.short(name)
    table, screens = Table(f"Printing {long.megabytes:.0f} MB: {name}"), []
    for host in bench.turns(hosts):
        workload = short if isinstance(host, _SLOW) else long
        with host.terminal() as stream:
            time_printing(host, stream, workload, table)
            if host.keeps_screens:
                screens.append(host.screen(stream))
            if isinstance(host, Orca) and workload.is_log:
                workload.check_lines(host.lines(stream))
    differing = [set(rows) for rows in zip(*screens, strict=True) if len(set(rows)) > 1]
    assert not differing, f"our screens and tmux's differ after {name}: {differing[0]}"
    return table


def time_printing(host, stream, workload, table):
    """Add one round's samples to the table, and check that every byte came."""
    workload.prepare(stream)
    stream.kept = []
    host_cpu = host.process and host.cpu_seconds()
    client_cpu, started = time.process_time(), time.perf_counter()
    workload.start(stream)
    _read_to_prompt(stream, _GATHER_SECONDS if host.process else 0)  # a PTY holds too little to wait
    samples = {_SPEED: workload.megabytes / (time.perf_counter() - started)}
    if host.keeps_screens:
        host.screen_at_prompt(stream)
        samples[TO_SCREEN] = workload.megabytes / (time.perf_counter() - started)
    if host.process:
        samples["Host CPU, ms a MB"] = (host.cpu_seconds() - host_cpu) * 1000 / workload.megabytes
    samples["Client CPU, ms a MB"] = (time.process_time() - client_cpu) * 1000 / workload.megabytes
    for row, sample in samples.items():
        table.add(row, host.name, sample)
    workload.check_bytes(stream)


def _read_to_prompt(stream, pause):
    while True:
        count = stream.pull()
        if stream.passed(PROMPT):
            return
        if pause and count < _WORTH_WAKING_BYTES:
            time.sleep(pause)
