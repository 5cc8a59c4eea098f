import pytest

from orca_client import AsyncClient, Client, _feed
from tests.support.far_host import cable, caller, far  # noqa: F401


@pytest.fixture(autouse=True)
def no_outside_daemon(monkeypatch):
    for name in ("ORCA_URL", "ORCA_TOKEN", "ORCA_ENVIRONMENT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
async def client(daemon):
    async with AsyncClient(home=daemon.home, autostart=False) as client:
        yield client


@pytest.fixture
def blocking(daemon):
    with Client(home=daemon.home, autostart=False) as client:
        yield client


@pytest.fixture
def short_clock(monkeypatch):
    """Retries come a thousand times sooner."""
    for name in ("FIRST_RETRY_SECONDS", "LONGEST_RETRY_SECONDS"):
        monkeypatch.setattr(_feed, name, getattr(_feed, name) / 1000)
