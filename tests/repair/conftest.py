import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import missing

RELEASE = "1b8e7ae"


@pytest.fixture(scope="session")
def released_orca(tmp_path_factory):
    """The command that runs the first release's `orca`, whose keeper speaks version 1."""
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", RELEASE, "orca_daemon", "clients/python", "clients/cli"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        missing("this repository's history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    path = f"PYTHONPATH={folder}:{folder}/clients/python:{folder}/clients/cli"
    return ("env", path, sys.executable, "-P", "-m", "orca_cli")


@pytest.fixture
async def start(new_daemon, request):
    """Start a daemon with one shell, whose `$kept` is set, under a keeper of the given version."""
    daemons = []

    async def start(keeper_version=2, folder=None):
        daemons.append(daemon := new_daemon(folder))
        old = {"launcher": request.getfixturevalue("released_orca")} if keeper_version == 1 else {}
        handle = daemon.start(**old).call("terminal.create", title="work")["terminal"]["handle"]
        daemon.call("terminal.run", terminal=handle, command="kept=yes")
        if old:
            daemon.restart()
        assert (daemon.keeper().cmdline()[-1] == str(daemon.home)) == (keeper_version == 2)
        return daemon, handle

    yield start
    for daemon in daemons:
        await daemon.disconnect()
