"""Timing one workload through one host."""

import time

from tests.benchmarks.stream import PROMPT

SPEED, SPEED_TO_SCREEN = "MB/s to the last byte", "MB/s to an up-to-date screen"

# Waking for every frame would take a core's time from a host that sends many small ones.
_GATHER_SECONDS = 0.0005
_WORTH_WAKING_BYTES = 64 * 1024


def time_printing(host, stream, workload, table):
    """Add one round's samples to the table, and check that every byte came."""
    workload.prepare(stream)
    stream.kept = []
    host_cpu = host.process and host.cpu_seconds()
    client_cpu, started = time.process_time(), time.perf_counter()
    workload.start(stream)
    _read_to_prompt(stream, _GATHER_SECONDS if host.process else 0)  # a PTY holds too little to wait
    samples = {SPEED: workload.megabytes / (time.perf_counter() - started)}
    if host.keeps_screens:
        host.screen(stream)
        samples[SPEED_TO_SCREEN] = workload.megabytes / (time.perf_counter() - started)
    if host.process:
        samples["Host CPU, s"] = host.cpu_seconds() - host_cpu
    samples["Client CPU, s"] = time.process_time() - client_cpu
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
