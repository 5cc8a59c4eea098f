"""The memory that a screen takes with a full scrollback."""

import gc
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from orca_daemon.screen import Screen
from tests.benchmarks import usage
from tests.benchmarks.bench import ENGINES
from tests.benchmarks.report import Result, Table
from tests.benchmarks.screen_workloads import COLS, ROWS, coloured_log, full_width_log
from tests.benchmarks.workloads import SCROLLBACK

_CONTENTS = {"log": coloured_log, "full-width true colour": full_width_log}


def measure(bench):
    table = Table(f"{SCROLLBACK:,} lines of scrollback, MB")
    # A new process for each figure, because one that has freed memory would use it again unseen.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, make in _CONTENTS.items():
            for engine in ENGINES:
                job = pool.submit(_megabytes, make(SCROLLBACK + 1000), engine, bench.size.repeats)
                table.add(name, engine, job.result())
    yield table
    for name in _CONTENTS:
        work = f"{SCROLLBACK:,} lines of scrollback, {name}"
        yield Result(work, table.median(name, ENGINES[0]), " MB", "at most", 2.7)


def _megabytes(data, engine, count):
    """The growth of the whole process, since Python's own tracing misses what compiled code allocates."""
    screens, sizes = [], []
    for _ in range(1 + count):  # the first also fills the caches that all screens share
        screens.append(Screen(COLS, ROWS, SCROLLBACK, engine))
        for start in range(0, len(data), 4096):
            screens[-1].feed(data[start : start + 4096])
        assert len(screens[-1].read(None, None).lines) >= SCROLLBACK
        gc.collect()
        sizes.append(usage.memory(os.getpid())["Anonymous"])
    return (sizes[-1] - sizes[0]) * 1024 / count / 1e6
