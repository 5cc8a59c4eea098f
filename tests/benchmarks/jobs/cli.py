"""`orca terminal list --json` and `orca ls` from start to exit, beside an interpreter that does nothing."""

import compileall
import importlib
import json
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.benchmarks.hosts.orca import Orca
from tests.benchmarks.hosts.tmux import Tmux
from tests.benchmarks.report import Result, Table
from tests.benchmarks.stream import milliseconds
from tests.support.daemon import ORCA

_TERMINALS = 10
_ROW, _LS, _BARE = "Start to exit, ms", "`orca ls`", "`python -c pass`"


def measure(bench):
    python, script = _install(bench.folder / "venv")
    table = Table(f"Listing {_TERMINALS} terminals from the command line")
    with bench.hosts(Orca, Tmux) as (orca, tmux):
        orca.leave_idle(_TERMINALS)
        tmux.leave_idle(_TERMINALS)
        commands = {
            "Orca": [python, script, "terminal", "list", "--json"],
            _LS: [python, script, "ls"],
            _BARE: [python, "-c", "pass"],
            "tmux": [*tmux.command, "list-windows", "-a"],
        }

        def run(name):
            return subprocess.check_output(commands[name], env=orca.daemon.env, cwd=bench.folder)

        assert len(json.loads(run("Orca"))["result"]["terminals"]) == _TERMINALS
        assert len(run(_LS).splitlines()) == 1 + _TERMINALS
        assert len(run("tmux").splitlines()) == _TERMINALS
        for name in bench.turns(list(commands) * bench.size.repeats):
            table.add(_ROW, name, milliseconds(run, name))
    yield table
    yield Result(
        "`orca terminal list --json`", table.ratio(_ROW, _BARE), "× a bare interpreter", "at most", 5
    )
    ratio = table.median(_ROW, _LS) / table.median(_ROW, _BARE)
    yield Result(_LS, ratio, "× a bare interpreter", "at most", 3)


def _install(folder):
    """Lay out what installing the wheel leaves: compiled packages, and no .pth file to slow every start."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for name in ("orca_daemon", "orca_client", "orca_cli"):
        source = importlib.import_module(name).__path__[0]
        shutil.copytree(source, site / name, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(site, quiet=1)
    for dependency in Path(sysconfig.get_path("purelib")).iterdir():
        if dependency.suffix != ".pth" and not (site / dependency.name).exists():
            (site / dependency.name).symlink_to(dependency)
    return folder / "bin" / "python", shutil.copy(ORCA, folder / "bin")
