import itertools
import signal
import sys

import pytest

from tests.slow import slow_paths
from tests.support.daemon import Daemon

_SLOW = slow_paths()

# A run in the background or under nohup ignores these, and the programs under test would inherit that.
if sys.platform != "win32":
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests of tests/slow.py")


def pytest_ignore_collect(collection_path, config):
    named = config.args_source is pytest.Config.ArgsSource.ARGS
    return True if not (named or config.getoption("all")) and collection_path in _SLOW else None


@pytest.fixture
def new_daemon(tmp_path):
    """Make daemons that are not started yet, each with its own home."""
    daemons = []
    numbers = itertools.count()

    def make(folder=None):
        daemons.append(Daemon(tmp_path / (folder or f"host{next(numbers)}")))
        return daemons[-1]

    yield make
    for daemon in daemons:
        daemon.close()


@pytest.fixture
def daemon(new_daemon):
    return new_daemon().start()


@pytest.fixture
async def rpc(daemon):
    """An owner's WebSocket to `daemon`. Further `daemon.connect()` connections close with it."""
    yield await daemon.connect()
    await daemon.disconnect()
