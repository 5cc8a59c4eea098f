"""What a job works with: the amount of work, the workloads, and fresh hosts that take turns."""

import contextlib
import tempfile
from pathlib import Path
from typing import NamedTuple

from orca_daemon.screen import DEFAULT_ENGINE
from tests.agents.catalogue import AGENTS
from tests.benchmarks.hosts.bare import Bare
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.terminado import Terminado
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.hosts.ttyd import Ttyd
from tests.benchmarks.workloads import NAMES, Workloads

EVERY_HOST = (Orca, Ttyd, Terminado, Tmux, Bare)
# The first is the one that the daemon uses, and that the targets judge.
ENGINES = ("compiled", "python") if DEFAULT_ENGINE == "compiled" else ("python",)


class Size(NamedTuple):
    """How much work a run does. The defaults are the whole benchmark's."""

    rounds: int = 5
    repeats: int = 10  # in a round, of something that takes milliseconds
    keys: int = 120  # in a round
    floods: int = 3  # in a round
    workload_bytes: int = 35_000_000
    agents: tuple[str, ...] = tuple(AGENTS)
    cache_recordings: bool = True
    engine_seconds: float = 0.15  # the least that a round of parsing takes
    subscribers: tuple[int, ...] = (10, 100)  # beside one
    busy_terminals: int = 30
    steady_seconds: float = 2  # of drawing frames, for each CPU figure
    redraw_seconds: float = 24
    idle_terminals: int = 1000
    idle_seconds: float = 5
    exited_terminals: int = 40
    exited_bytes: int = 8_000_000
    searched_terminals: int = 100
    resizes: int = 90
    long_scrollback: int = 50_000
    viewer_seconds: float = 5
    viewer_share: int = 1  # the device makes one in this many of its calls
    restart_terminals: int = 100


FULL = Size()
QUICK = Size(
    rounds=1,
    repeats=2,
    keys=10,
    floods=1,
    workload_bytes=1_000_000,
    agents=("claude",),
    cache_recordings=False,
    engine_seconds=0.001,
    subscribers=(3,),
    busy_terminals=3,
    steady_seconds=0.2,
    redraw_seconds=0.2,
    idle_terminals=10,
    idle_seconds=0.2,
    exited_terminals=2,
    exited_bytes=1_000_000,
    searched_terminals=2,
    resizes=4,
    long_scrollback=1000,
    viewer_seconds=0.2,
    viewer_share=100,
    restart_terminals=3,
)


class Bench:
    def __init__(self, folder, size, workload_names=NAMES):
        self.folder = folder
        self.size = size
        self.workload_names = workload_names
        self.workloads = Workloads(folder, size)

    @contextlib.contextmanager
    def hosts(self, *kinds, **options):
        with contextlib.ExitStack() as stack:
            hosts = []
            for kind in kinds or EVERY_HOST:
                hosts.append(kind(Path(tempfile.mkdtemp(dir=self.folder)), **options))
                stack.callback(hosts[-1].stop)
                hosts[-1].start()
            yield hosts

    def turns(self, contestants, most_rounds=None):
        """Yield each once a round. A different one goes first each time, so drift falls on all alike."""
        for number in range(min(self.size.rounds, most_rounds or self.size.rounds)):
            first = number % len(contestants)
            yield from contestants[first:] + contestants[:first]
