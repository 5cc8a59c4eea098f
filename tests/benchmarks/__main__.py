"""Measure the daemon beside ttyd, terminado, tmux and a bare PTY. docs/performance.md gives the method."""

import argparse
import importlib
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import pytest

from tests.benchmarks import machine, report, workloads
from tests.benchmarks.bench import FULL, QUICK, Bench

JOBS = [
    "throughput",
    "engine",
    "echo",
    "flood",
    "frames",
    "blocked",
    "working",
    "snapshot",
    "paint",
    "search",
    "logs",
    "create",
    "idle",
    "scrollback",
    "redraw",
    "exited",
    "resize",
    "viewer",
    "run",
    "scaling",
    "cli",
    "restart",
]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="do little work, only to prove that it runs")
    part = parser.add_mutually_exclusive_group()
    part.add_argument(
        "--only",
        action="append",
        choices=JOBS,
        metavar="NAME",
        help=f"run one job; may be repeated: {', '.join(JOBS)}",
    )
    part.add_argument(
        "--write", type=Path, metavar="PAGE", help="also put the figures in this page's marked block"
    )
    parser.add_argument(
        "--workload",
        action="append",
        choices=workloads.NAMES,
        metavar="NAME",
        help=f"keep throughput, engine and flood to this; may be repeated: {', '.join(workloads.NAMES)}",
    )
    parser.add_argument("--rounds", type=int, choices=range(1, 100), metavar="N", help="instead of five")
    arguments = parser.parse_args()
    if arguments.write and (arguments.workload or arguments.rounds):
        parser.error("--write takes the figures of a whole run, without --workload or --rounds")
    if sys.platform != "linux":
        parser.error("the benchmark reads CPU time and memory as Linux gives them")
    if (page := arguments.write) and not (page.is_file() and report.has_block(page.read_text("utf-8"))):
        parser.error(f"{page} is not a page with a block from {report.BEGIN} to {report.END}")
    return arguments


def main():
    arguments = parse_arguments()
    # Either signal cleans up. And if we inherited SIGINT as ignored, the peers' programs must not.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    setting, findings, failed = machine.describe(), [], []
    size = QUICK if arguments.quick else FULL
    size = size._replace(rounds=arguments.rounds or size.rounds)
    if arguments.quick:
        setting += "\n- This is the short form, whose figures mean nothing."
    with tempfile.TemporaryDirectory(prefix="orca-bench-") as folder:
        bench = Bench(Path(folder), size, arguments.workload or workloads.NAMES)
        for name in arguments.only or JOBS:
            print(f"{name}: ", end="", file=sys.stderr, flush=True)
            started = time.monotonic()
            try:
                findings += list(importlib.import_module(f"tests.benchmarks.jobs.{name}").measure(bench))
            except Exception:  # the other jobs' figures took minutes, and are still worth having
                traceback.print_exc()
                failed.append(name)
                setting += f"\n- **The job `{name}` failed**, so its figures are missing."
            print(f"{time.monotonic() - started:.0f} s", file=sys.stderr)
    figures = report.render(setting, findings)
    print(figures)
    if page := arguments.write:
        page.write_text(report.fill_block(page.read_text("utf-8"), figures), "utf-8")
    if failed:
        sys.exit(f"These jobs failed: {', '.join(failed)}.")


if __name__ == "__main__":
    try:
        main()
    except (pytest.skip.Exception, pytest.fail.Exception) as missing:
        sys.exit(f"{missing}. docs/performance.md says what the benchmark needs.")
