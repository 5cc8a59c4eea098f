"""Finding the real programs that tests drive."""

import os
import shutil
import sys

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no keeper, and no plain links")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it uses /proc, or a Linux tool's own flags")


def missing(what):
    """Skip on a user's machine; fail in CI, which installs everything."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI may not skip")
    pytest.skip(f"{what} is not installed")


def need(program):
    """Return the program's path. `ORCA_TEST_TOOLS` names folders to search before PATH."""
    path = os.pathsep.join(filter(None, [os.environ.get("ORCA_TEST_TOOLS"), os.environ["PATH"], "/usr/sbin"]))
    return shutil.which(program, path=path) or missing(program)
