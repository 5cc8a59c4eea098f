import pytest

from tests.support.daemon import Daemon


@pytest.fixture(scope="module")
def shared_daemon(tmp_path_factory):
    daemon = Daemon(tmp_path_factory.mktemp("restart")).start("--listen", "127.0.0.1:0")
    yield daemon
    daemon.close()


@pytest.fixture
async def shared(shared_daemon):
    """An owner's WebSocket to a daemon that other tests use too."""
    yield await shared_daemon.connect()
    await shared_daemon.disconnect()
