import pytest

from tests.support.xterm import Xterm


@pytest.fixture(scope="session")
def xterm():
    judge = Xterm()
    yield judge
    judge.close()
