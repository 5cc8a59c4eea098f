"""A search of many terminals with a full scrollback, beside tmux's `capture-pane` into grep."""

import subprocess

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.report import Result, Table
from tests.benchmarks.stream import milliseconds
from tests.benchmarks.workloads import SCROLLBACK
from tests.support.daemon import ORCA
from tests.support.programs import need

_PATTERN = "^needle [0-9]+$"
_RUNNING, _EXITED = "Running, ms", "Exited, ms"


def measure(bench):
    count, log = bench.size.searched_terminals, bench.workloads.long("log")
    table = Table(f"Searching {count} terminals with {SCROLLBACK:,} lines of scrollback")
    with bench.hosts(Orca, Tmux) as hosts:
        orca, tmux = hosts
        names = {host: [_fill(host, log, number) for number in range(count)] for host in hosts}
        # One tmux client for all the panes, which is quicker than the usual loop over them.
        captures = [word for pane in names[tmux] for word in ("capture-pane", "-pJS-", "-t", pane, ";")]
        into_grep = ["sh", "-c", f'"$@" | "{need("grep")}" -E "$0"', _PATTERN, *tmux.command, *captures]
        commands = {
            orca: ([ORCA, "terminal", "search", "--no-name", _PATTERN], orca.daemon.env),
            tmux: (into_grep, tmux.env),
        }
        for host in bench.turns(hosts):
            table.add(_RUNNING, host.name, milliseconds(_find_all, *commands[host], count))
        for handle in names[orca]:
            orca.daemon.call("terminal.send", terminal=handle, text="exit", enter=True)
            orca.daemon.call("terminal.wait", terminal=handle, for_="exit")
        for host in bench.turns([orca]):
            table.add(_EXITED, host.name, milliseconds(_find_all, *commands[host], count))
    yield table
    work = f"A search of {count} terminals"
    yield Result(work, table.median(_RUNNING), " ms", "under", 1000)
    yield Result(work, table.ratio(_RUNNING, "tmux"), "× tmux into grep", "under", 1)
    yield Result(f"{work} that have exited", table.median(_EXITED), " ms", "under", 1000)


def _fill(host, log, number):
    """Return the name of a new terminal, which nobody watches."""
    stream = host.open().until()
    log.fill_scrollback(stream)
    stream.run(f"echo needle {number}; tail -n 100 '{log.path}'")
    name = stream.handle if isinstance(host, Orca) else stream.command("display -p '#{pane_id}'")[0].decode()
    stream.disconnect()
    return name


def _find_all(command, env, count):
    found = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    assert found.splitlines() == [f"needle {number}" for number in range(count)], found[:300]
