"""The files that terminals print, made once for a run, and what must come of printing them."""

import functools
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.screen_workloads import coloured_log, record_htop, record_vim
from tests.benchmarks.stream import PROMPT

SCROLLBACK = 5000

# One process, because Ctrl-C can fall between two turns of a shell loop and miss.
_FLOOD = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
data = open(sys.argv[1], "rb").read()
os.write(1, sys.argv[2].encode())
while True:
    sys.stdout.buffer.write(data)
"""


class Workload(NamedTuple):
    name: str
    path: Path
    output: bytes  # as it leaves the PTY
    tty_mode: str

    @property
    def megabytes(self):
        return len(self.output) / 1e6

    def prepare(self, stream):
        stream.run(f"stty {self.tty_mode}")

    def start(self, stream):
        stream.enter(f"cat {shlex.quote(str(self.path))}")

    def start_flood(self, stream):
        """Return once it has begun."""
        stream.run(
            shlex.join([sys.executable, "-IS", str(self.path.with_name("flood.py")), str(self.path)])
            + " $READY"
        )

    def check_bytes(self, stream):
        arrived = stream.take_kept()
        start = arrived.find(self.output[:200])
        assert start >= 0 and arrived.startswith(self.output, start), (
            f"{type(stream).__name__} lost or changed bytes of the {self.name}: "
            f"{len(arrived)} came for {len(self.output)}"
        )

    def check_lines(self, lines):
        """For a log: the scrollback is full, and ends with the log's last lines and the prompt."""
        printed = self.output.rsplit(b"\r\n", SCROLLBACK + 1)[-SCROLLBACK - 1 : -1]
        expected = without_colour(b"\n".join([*printed, PROMPT]).decode()).split("\n")
        assert lines[-len(expected) :] == expected, f"the screen is wrong after the log: {lines[-3:]}"


def without_colour(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


class Workloads:
    def __init__(self, folder, size):
        self._folder = folder
        self._size = size
        (folder / "flood.py").write_text(_FLOOD)

    @functools.cached_property
    def log(self):
        return self._log("log", self._size.log_bytes)

    @functools.cached_property
    def short_log(self):
        return self._log("short log", self._size.log_bytes // 10)

    @functools.cached_property
    def replays(self):
        return [self._replay("htop", record_htop()), self._replay("vim", record_vim())]

    def _log(self, name, size):
        lines = coloured_log(size // 80)
        output = lines[: lines.index(b"\n", size) + 1]
        return self._save(name, output.replace(b"\r\n", b"\n"), output, "onlcr")

    def _replay(self, name, recording):
        whole = recording[: recording.rindex(b"\x1b")]  # it may have stopped inside a sequence
        output = whole * max(1, round(self._size.replay_bytes / len(whole)))
        return self._save(name, output, output, "-onlcr")

    def _save(self, name, content, output, tty_mode):
        path = self._folder / name
        path.write_bytes(content)
        return Workload(name, path, output, tty_mode)
