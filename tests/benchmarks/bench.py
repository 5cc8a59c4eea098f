"""What a job works with: the amount of work, the workloads, and fresh hosts that take turns."""

import contextlib
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.hosts.bare import Bare
from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.terminado import Terminado
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.hosts.ttyd import Ttyd
from tests.benchmarks.workloads import Workloads

EVERY_HOST = (Orca, Ttyd, Terminado, Tmux, Bare)


class Size(NamedTuple):
    rounds: int
    repeats: int  # in a round, of something that takes milliseconds
    keys: int  # in a round
    floods: int  # in a round
    log_bytes: int
    replay_bytes: int
    subscribers: tuple[int, ...]  # beside one
    idle_terminals: int
    idle_seconds: float
    restart_terminals: int


FULL = Size(
    rounds=5,
    repeats=10,
    keys=120,
    floods=2,
    log_bytes=35_000_000,
    replay_bytes=2_400_000,
    subscribers=(10, 100),
    idle_terminals=1000,
    idle_seconds=5,
    restart_terminals=100,
)
QUICK = Size(
    rounds=1,
    repeats=2,
    keys=10,
    floods=1,
    log_bytes=1_000_000,
    replay_bytes=400_000,
    subscribers=(3,),
    idle_terminals=10,
    idle_seconds=0.2,
    restart_terminals=3,
)


class Bench:
    def __init__(self, folder, size):
        self.folder = folder
        self.size = size
        self.workloads = Workloads(folder, size)

    @contextlib.contextmanager
    def hosts(self, *kinds):
        with contextlib.ExitStack() as stack:
            hosts = []
            for kind in kinds or EVERY_HOST:
                hosts.append(kind(Path(tempfile.mkdtemp(dir=self.folder))))
                stack.callback(hosts[-1].stop)
                hosts[-1].start()
            yield hosts

    def turns(self, contestants):
        """Yield each once a round. A different one goes first each time, so drift falls on all alike."""
        for number in range(self.size.rounds):
            first = number % len(contestants)
            yield from contestants[first:] + contestants[:first]
