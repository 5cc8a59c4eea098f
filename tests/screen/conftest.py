import pytest

from orca_daemon.screen import engines
from tests.support.programs import missing
from tests.support.xterm import Xterm


@pytest.fixture(scope="session")
def xterm():
    judge = Xterm()
    yield judge
    judge.close()


@pytest.fixture
def compiled():
    if "compiled" not in engines.ENGINES:
        missing("the compiled engine (python scripts/build_extension.py)")


@pytest.fixture(params=["python", "compiled"])
def each_engine(request, monkeypatch):
    """Runs a test once with each engine as the default."""
    if request.param == "compiled":
        request.getfixturevalue("compiled")
    monkeypatch.setattr(engines, "DEFAULT_ENGINE", request.param)
