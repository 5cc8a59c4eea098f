import itertools
import signal
import sys

import pytest

from tests.support.daemon import Daemon

# A run in the background or under nohup ignores these, and the programs under test would inherit that.
if sys.platform != "win32":
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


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
