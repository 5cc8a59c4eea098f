import pytest

from tests.support.daemon import Daemon
from tests.support.far_host import cable, caller, far  # noqa: F401


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The daemon whose terminals serve as windows."""
    daemon = Daemon(tmp_path_factory.mktemp("desk")).start()
    yield daemon
    daemon.close()
