"""The screen engine alone, with no daemon around it, beside xterm.js and stock pyte."""

import subprocess
import time
from pathlib import Path

import pyte

from orca_daemon.screen import OutputFilter, Screen
from tests.benchmarks.bench import ENGINES
from tests.benchmarks.report import Result, Table
from tests.benchmarks.screen_workloads import COLS, ROWS
from tests.support import xterm
from tests.support.programs import missing, need

_SLICE = 4096  # what one read of a PTY gives
_MOST_ROUNDS = 3
_PYTE_BYTES = 100_000  # it is too slow to be given more
_TIMES_PYTE = {"log": 8, "htop": 3, "vim": 3}  # the least that the Python engine must reach


def measure(bench):
    samples = {name: bench.workloads.sample(name) for name in bench.workload_names}
    if "agents" in samples:
        samples |= {f"{name} alone": output for name, output in bench.workloads.agents.items()}
    table = Table("The engine alone, MB/s")
    for name, data in samples.items():
        for engine in ENGINES:
            table.add(name, engine, _speed(bench, lambda e=engine: Screen(COLS, ROWS, engine=e).feed, data))
        table.add(name, "xterm.js", _xterm_speed(bench, data))
        if name in _TIMES_PYTE:
            table.add(name, "stock pyte", _speed(bench, _stock_pyte, data[:_PYTE_BYTES]))
        table.add(name, "the output filter", _speed(bench, lambda: OutputFilter().feed, data))
    yield table
    for name in bench.workload_names:
        work, ours = f"The engine alone, {name}", table.median(name, ENGINES[0])
        yield Result(work, ours, " MB/s", "at least", 100)
        yield Result(work, ours / table.median(name, "xterm.js"), "× xterm.js")
        if least := _TIMES_PYTE.get(name):
            ratio = table.median(name, "python") / table.median(name, "stock pyte")
            yield Result(f"The Python engine alone, {name}", ratio, "× stock pyte", "at least", least)


def _speed(bench, new_feed, data):
    """Megabytes for a second of CPU time. It is the best round's, since other work only ever slows one."""
    slices = [data[start : start + _SLICE] for start in range(0, len(data), _SLICE)]
    speeds = []
    for _ in range(min(bench.size.rounds, _MOST_ROUNDS)):
        feed, passes, spent = new_feed(), 0, 0
        started = time.process_time()
        while spent < bench.size.engine_seconds:
            for piece in slices:
                feed(piece)
            passes, spent = passes + 1, time.process_time() - started
        speeds.append(passes * len(data) / spent / 1e6)
    return max(speeds)


def _xterm_speed(bench, data):
    if not (xterm.FOLDER / "node_modules").is_dir():
        missing("@xterm/headless (run `npm ci` in tests/screen)")
    path = bench.folder / "for-xterm"
    path.write_bytes(data)
    script = Path(__file__).parent.with_name("xterm_speed.js")
    numbers = [COLS, ROWS, _SLICE, bench.size.engine_seconds, min(bench.size.rounds, _MOST_ROUNDS)]
    return float(subprocess.check_output([need("node"), script, path, *map(str, numbers)]))


class _StockScreen(pyte.Screen):
    def select_graphic_rendition(self, *attrs, private=False):
        """Unchanged, except that it does not raise on the private SGR that Vim starts with."""
        super().select_graphic_rendition(*attrs)


def _stock_pyte():
    return pyte.ByteStream(_StockScreen(COLS, ROWS)).feed
