import pytest

from tests.support.transports import LISTEN


@pytest.fixture
def daemon(new_daemon):
    return new_daemon().start(*LISTEN)
