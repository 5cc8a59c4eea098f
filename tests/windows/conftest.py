import pytest

from tests.windows.host import WindowsHost
from tests.windows.wine import Wine


@pytest.fixture
def wine(tmp_path):
    machine = Wine(tmp_path)
    yield machine
    machine.close()


@pytest.fixture
def idle_host(wine):
    """A Windows machine with a private home, and no daemon yet."""
    host = WindowsHost(wine)
    yield host
    host.close()


@pytest.fixture
def host(idle_host):
    return idle_host.start()


@pytest.fixture
async def rpc(host):
    yield await host.connect()
    await host.disconnect()
