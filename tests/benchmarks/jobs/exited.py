"""The memory of terminals that printed a lot, have exited, and are read by nobody."""

import shlex
import time

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.report import Result
from tests.benchmarks.screen_workloads import COLS
from tests.benchmarks.workloads import SCROLLBACK, without_colour

_FIRST = 3  # these pay for the keeper, and for the room that a busy terminal needs while it runs


def measure(bench):
    count, log = bench.size.exited_terminals, bench.workloads.log_of(bench.size.exited_bytes)
    with bench.hosts(Orca) as (orca,):
        sizes = []
        for batch in (_FIRST, count):
            handles = [_print_and_exit(orca, log) for _ in range(batch)]
            time.sleep(bench.size.idle_seconds)  # the last screens are still being stored
            sizes.append(orca.private_memory())
        expected = without_colour(log.output.decode()).splitlines()[-SCROLLBACK:]
        lines = orca.daemon.call("terminal.read", terminal=handles[0], limit=SCROLLBACK)["lines"]
        assert lines == expected, "an exited terminal's output is no longer readable"
    work = f"An exited terminal that printed {log.megabytes:.0f} MB"
    yield Result(work, (sizes[1] - sizes[0]) / count / 1024, " MiB", "under", 1)


def _print_and_exit(orca, log):
    command = f"cat {shlex.quote(str(log.path))}"
    created = orca.daemon.call("terminal.create", cols=COLS, command=command, exitWithCommand=True)
    handle = created["terminal"]["handle"]
    assert orca.daemon.call("terminal.wait", terminal=handle, for_="exit")["exitCode"] == 0
    return handle
