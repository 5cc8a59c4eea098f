import pytest

from tests.windows.wine import Wine


@pytest.fixture
def wine(tmp_path):
    machine = Wine(tmp_path)
    yield machine
    machine.close()
