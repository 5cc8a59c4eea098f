"""Timing one workload through one host."""

import time

SPEED, SPEED_TO_SCREEN = "MB/s to the last byte", "MB/s to an up-to-date screen"


def time_printing(host, stream, workload, table):
    """Add one round's samples to the table, and check that every byte came."""
    workload.prepare(stream)
    stream.kept = []
    host_cpu = host.process and host.cpu_seconds()
    client_cpu, started = time.process_time(), time.perf_counter()
    workload.start(stream)
    stream.until()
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
