"""The files that terminals print, made once for a run, and what must come of printing them."""

import functools
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks import agent_recordings
from tests.benchmarks.screen_workloads import REDRAW_LINE, build_log, coloured_log, record_htop, record_vim
from tests.benchmarks.stream import PROMPT

SCROLLBACK = 5000
NAMES = ("log", "build-log", "agents", "htop", "vim")

_LOGS = {"log": coloured_log, "build-log": build_log}
_LOG_LINES = 12_000  # a longer log repeats these


def program(name, *arguments):
    """The command line of one of the small programs in `programs/`."""
    script = Path(__file__).with_name("programs") / f"{name}.py"
    return shlex.join(map(str, [sys.executable, "-IS", script, *arguments]))


class Workload(NamedTuple):
    name: str
    path: Path
    output: bytes  # as it leaves the PTY

    @property
    def is_log(self):
        return self.name in _LOGS

    @property
    def megabytes(self):
        return len(self.output) / 1e6

    def prepare(self, stream):
        """The PTY adds a CR to each line feed of a log. A recording has its own already."""
        stream.run("stty onlcr" if self.is_log else "stty -onlcr")

    def start(self, stream):
        stream.enter(f"cat {shlex.quote(str(self.path))}")

    def start_flood(self, stream):
        """Return once it has begun."""
        stream.run(program("flood", self.path) + " $READY")

    def fill_scrollback(self, stream, lines=SCROLLBACK):
        stream.run(f"tail -n {lines + 1000} {shlex.quote(str(self.path))}")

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
        final = [line.rpartition(REDRAW_LINE.encode())[2] for line in printed]
        expected = without_colour(b"\n".join([*final, PROMPT]).decode()).split("\n")
        assert lines[-len(expected) :] == expected, f"the screen is wrong after the {self.name}: {lines[-3:]}"


def without_colour(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


class Workloads:
    """Each workload has a long form, and a short one of a tenth the size. Both end on the same screen."""

    def __init__(self, folder, size):
        self._folder = folder
        self._size = size
        self._samples = {}

    def long(self, name):
        return self._repeated(name, self._size.workload_bytes)

    def short(self, name):
        return self._repeated(name, self._size.workload_bytes // 10)

    def log_of(self, size):
        return self._repeated("log", size)

    @functools.cached_property
    def agents(self):
        folder = agent_recordings.cache_folder() if self._size.cache_recordings else self._folder
        return agent_recordings.record_agents(self._size.agents, folder)

    def sample(self, name):
        """The bytes that a workload repeats."""
        if name not in self._samples:
            self._samples[name] = self._make_sample(name)
        return self._samples[name]

    def _make_sample(self, name):
        if name in _LOGS:
            return _LOGS[name](_LOG_LINES)
        if name == "agents":
            return agent_recordings.in_equal_shares(list(self.agents.values()))
        recording = record_htop() if name == "htop" else record_vim()
        return recording[: recording.rindex(b"\x1b")]  # it may have stopped inside a sequence

    def _repeated(self, name, size):
        sample = self.sample(name)
        if name in _LOGS:
            output = (sample * (size // len(sample) + 1))[-size:].partition(b"\n")[2]
        else:
            output = sample * max(1, round(size / len(sample)))
        path = self._folder / f"{name}-{size}"
        if not path.exists():
            path.write_bytes(output.replace(b"\r\n", b"\n") if name in _LOGS else output)
        return Workload(name, path, output)
