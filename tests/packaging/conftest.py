import shutil
from pathlib import Path

import pytest

from tests.support.browser import run
from tests.support.programs import need

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def clone(tmp_path):
    """A repository of the checkout's files as they are now, without what git ignores."""
    git, folder = need("git"), tmp_path / "clone"
    for name in run(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split(
        "\0"
    ):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    run(git, "init", cwd=folder)
    run(git, "add", ".", cwd=folder)
    run(git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test", cwd=folder)
    return folder


@pytest.fixture
def without_ui(clone):
    """A clone whose web UI fails to build at once."""
    run("git", "rm", "clients/web/package-lock.json", cwd=clone)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "No UI", cwd=clone)
    return clone
