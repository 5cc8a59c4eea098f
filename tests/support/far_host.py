"""Fixtures for two machines with a link between them."""

import pytest

from tests.support.cable import Cable
from tests.support.cli import pair


@pytest.fixture
def caller(new_daemon):
    """A home whose daemon has not been started."""
    return new_daemon()


@pytest.fixture
def cable():
    with Cable() as cable:
        yield cable


@pytest.fixture
def far(new_daemon, caller, cable):
    """Another machine, which `caller` has saved as "far" and reaches over TLS through `cable`."""
    host = new_daemon().start("--listen", "127.0.0.1:0", "--pairing-address", cable.address)
    cable.target = host.ready["remoteUrl"]
    pair(host, caller)
    return host
