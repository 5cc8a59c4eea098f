"""From signalling the daemon until a new one has shown every screen. No peer's programs survive this."""

import shlex
import signal
import time

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result, Table

_LINES = 200  # of the log in each terminal
_READY, _READ = "Until it takes calls, ms", "Until every screen is read, ms"


def measure(bench):
    count, log = bench.size.restart_terminals, bench.workloads.short("log")
    table = Table(f"A restart with {count} terminals")
    with bench.hosts(Orca) as (orca,):
        for _ in range(count):
            stream = orca.open().until()
            stream.run(f"head -n {_LINES} {shlex.quote(str(log.path))}")
            stream.disconnect()
        before = _state(orca)
        for how in bench.turns([signal.SIGTERM, signal.SIGKILL]):
            started = time.perf_counter()
            orca.restart(how)
            table.add(how.name, _READY, (time.perf_counter() - started) * 1000)
            after = _state(orca)
            table.add(how.name, _READ, (time.perf_counter() - started) * 1000)
            assert after == before and len(after) == count, f"{how.name} changed a terminal"
    yield table
    yield Result(f"Restart with {count} terminals", table.median("SIGTERM", _READ), " ms")


def _state(orca):
    connection = orca.connect()
    state = [
        (
            each["pid"],
            each["status"],
            connection.call("terminal.read", terminal=each["handle"], screen=True)["lines"],
        )
        for each in connection.call("terminal.list")["terminals"]
    ]
    connection.disconnect()
    return state
