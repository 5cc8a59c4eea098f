"""The screen beside stock pyte, in megabytes per second of CPU time, and the memory of its scrollback.

python -m tests.benchmarks.screen
"""

import gc
import json
import time
import tracemalloc

import pyte

from orca_daemon.screen import OutputFilter, Screen
from tests.benchmarks.screen_workloads import (
    COLS,
    ROWS,
    coloured_log,
    full_width_log,
    record_htop,
    record_vim,
)

SLICE = 4096
ROUNDS = 5


def speed(make_feed, data):
    slices = [data[start : start + SLICE] for start in range(0, len(data), SLICE)]
    feed = make_feed()
    started = time.process_time()
    for piece in slices:
        feed(piece)
    return len(data) / (time.process_time() - started) / 1e6


def ours():
    return Screen(COLS, ROWS).feed


class StockScreen(pyte.Screen):
    def select_graphic_rendition(self, *attrs, private=False):
        """Unchanged, except that it does not raise on the private SGR that Vim starts with."""
        super().select_graphic_rendition(*attrs)


def stock():
    return pyte.ByteStream(StockScreen(COLS, ROWS)).feed


def compare(data):
    """The best of interleaved rounds, since other work on the machine only ever slows one down."""
    rounds = [(speed(ours, data), speed(stock, data)) for _ in range(ROUNDS)]
    screen, baseline = map(max, zip(*rounds, strict=True))
    return {"screen MB/s": screen, "pyte MB/s": baseline, "ratio": screen / baseline}


def scrollback_megabytes(data):
    tracemalloc.start()
    screen = Screen(COLS, ROWS)
    screen.feed(data)
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert screen.history_rows == 5000
    return size / 1e6


def measure():
    log = coloured_log(6000)
    workloads = {"coloured log": log, "htop": record_htop(), "vim": record_vim()}
    results = {name: compare(data) for name, data in workloads.items()}
    for name, data in workloads.items():
        results[name]["filter MB/s"] = max(speed(lambda: OutputFilter().feed, data) for _ in range(ROUNDS))
    results["5,000 lines of scrollback"] = {
        "coloured log MB": scrollback_megabytes(log),
        "full-width true colour MB": scrollback_megabytes(full_width_log(6000)),
    }
    return results


if __name__ == "__main__":
    rounded = {name: {key: round(value, 2) for key, value in row.items()} for name, row in measure().items()}
    print(json.dumps(rounded, indent=2))
