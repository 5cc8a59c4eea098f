import aiohttp
import pytest

from tests.support.daemon import Daemon


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One daemon for a module's tests that leave it as they found it."""
    daemon = Daemon(tmp_path_factory.mktemp("shared")).start()
    yield daemon
    daemon.close()


@pytest.fixture
async def websocket():
    """Open raw WebSockets, which read nothing until asked."""
    async with aiohttp.ClientSession() as session:

        async def connect(daemon, path="/rpc", **options):
            options.setdefault("headers", {"Authorization": f"Bearer {daemon.token}"})
            return await session.ws_connect(daemon.url + path, max_msg_size=0, **options)

        yield connect
