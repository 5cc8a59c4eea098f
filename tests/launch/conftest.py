import pytest

from tests.support.shells import Recorder, serving


@pytest.fixture
async def shell(request, new_daemon):
    """Parametrize it indirectly, with a name from `ALL_SHELLS`."""
    async with serving(request.param, new_daemon()) as shell:
        yield shell


@pytest.fixture
def recorder(tmp_path_factory):
    return Recorder(tmp_path_factory.mktemp("r"))
