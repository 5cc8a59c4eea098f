import pytest

from tests.support.daemon import Daemon


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One daemon for a whole file, with a scrollback that is quick to fill."""
    daemon = Daemon(tmp_path_factory.mktemp("history"))
    daemon.configure("[limits]\nscrollbackLines = 100\n")
    yield daemon.start()
    daemon.close()
