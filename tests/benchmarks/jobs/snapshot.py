"""A snapshot with colours and a full scrollback, beside tmux's `capture-pane`."""

import shlex

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.report import Result, Table
from tests.benchmarks.stream import milliseconds
from tests.benchmarks.workloads import SCROLLBACK

_FIRST, _AGAIN = "Straight after the output, ms", "Again, with nothing left to parse, ms"


def measure(bench):
    table, log = Table(f"A snapshot with {SCROLLBACK:,} lines of scrollback"), bench.workloads.log
    with bench.hosts(Orca, Tmux) as hosts:
        for host in bench.turns(hosts):
            with host.terminal() as stream:
                stream.run(f"tail -n {SCROLLBACK + 1000} {shlex.quote(str(log.path))}")
                table.add(_FIRST, host.name, milliseconds(host.snapshot, stream))
                table.add(_AGAIN, host.name, milliseconds(host.snapshot, stream))
                assert host.snapshot(stream).count("\n") >= SCROLLBACK, f"{host.name}'s snapshot is short"
    yield table
    yield Result("Snapshot straight after the output", table.ratio(_FIRST, "tmux"), "× tmux")
    yield Result("Snapshot of a parsed screen", table.ratio(_AGAIN, "tmux"), "× tmux")
