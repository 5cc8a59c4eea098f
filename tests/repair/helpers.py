import contextlib
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest

import orca_cli
import orca_client
import orca_daemon
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.local.keepers import KEEPER_MODULE
from tests.support.rpc import RpcError
from tests.terminals.helpers import eventually

any_keeper = pytest.mark.parametrize("version", [1, 2], ids=["keeper-1", "keeper-2"])
DEEP = "d" * 120


def keeper_socket(daemon):
    return Path(Home(daemon.home).socket_path("keeper"))


def keepers(daemon):
    found = []
    for process in daemon.running(KEEPER_MODULE):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(process.pid) == process.pid:
                found.append(process)
    return found


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


async def kill(process):
    process.kill()
    await eventually(lambda: has_ended(process))


@contextlib.contextmanager
def stopped(process):
    os.kill(process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGCONT)


def warnings(daemon):
    return " ".join(daemon.call("status.get")["warnings"])


def refused(daemon, method, **params):
    with pytest.raises(RpcError) as refusal:
        daemon.call(method, **params)
    return refusal.value


def refusal_to_serve(daemon):
    return json.loads(daemon.cli("serve", "--port", "0", "--json").stdout)["error"]


def is_kept(daemon, handle):
    return daemon.call("terminal.run", terminal=handle, command="echo $kept")["output"] == "yes\n"


def exit_code(daemon, handle, command):
    daemon.call("terminal.send", terminal=handle, text=command, enter=True)
    assert daemon.call("terminal.wait", terminal=handle, for_="exit", timeoutMs=50_000)["satisfied"]
    return daemon.call("terminal.show", terminal=handle)["terminal"]["exitCode"]


def copy_installation(folder):
    """Return the command that runs `orca` from a copy of the code."""
    half_written = shutil.ignore_patterns("*.pyc.*")  # by an import in another process
    for package in (orca_daemon, orca_client, orca_cli):
        shutil.copytree(package.__path__[0], folder / package.__name__, ignore=half_written)
    return ("env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "orca_cli")
