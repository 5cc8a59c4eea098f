"""A snapshot with colours and a full scrollback, beside tmux's `capture-pane`."""

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.report import Result, Table
from tests.benchmarks.stream import milliseconds
from tests.benchmarks.workloads import SCROLLBACK

_FIRST, _AGAIN = "Straight after the output, ms", "Again, ms"


def measure(bench):
    table, log = Table(f"A snapshot with {SCROLLBACK:,} lines of scrollback"), bench.workloads.long("log")
    with bench.hosts(Orca, Tmux) as hosts:
        for host in bench.turns(hosts):
            with host.terminal() as stream:
                log.fill_scrollback(stream)
                table.add(_FIRST, host.name, milliseconds(host.snapshot, stream))
                table.add(_AGAIN, host.name, milliseconds(host.snapshot, stream))
                assert host.snapshot(stream).count("\n") >= SCROLLBACK, f"{host.name}'s snapshot is short"
    yield table
    yield Result(
        "A snapshot, straight after the output", table.ratio(_FIRST, "tmux"), "× tmux", "at most", 0.5
    )
    yield Result("A snapshot, again", table.ratio(_AGAIN, "tmux"), "× tmux", "at most", 0.5)
