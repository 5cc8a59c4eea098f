"""Every commit in `releases.txt`, installed from this repository's history. Each test runs once for each."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.browser import run
from tests.support.programs import missing, need

CHECKOUT = Path(__file__).parents[2]
RELEASES = Path(__file__).with_name("releases.txt").read_text().split()


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    """The folder with that release's `orca` and `python`."""
    commit, folder = request.param, tmp_path_factory.mktemp("release")
    source, venv = folder / "source", folder / "venv"
    archive = subprocess.run([need("git"), "archive", commit], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        missing(f"commit {commit} of this repository's history")
    source.mkdir()
    subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)

    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=folder)
    # Libraries are borrowed from our environment where the release used the same version, and else installed.
    (site,) = venv.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = venv / "bin" / "python"
    install = [
        "install",
        "--no-build-isolation",
        "--constraint",
        source / "scripts" / "constraints.txt",
        source,
    ]
    without_node = os.environ | {"PATH": str(venv / "bin")}  # the web UI would take long to build
    run(sys.executable, "-m", "pip", "--python", python, *install, cwd=folder, env=without_node)
    for package in ("orca_daemon", "orca_client", "orca_cli"):
        assert run(python, "-c", f"import {package} as p; print(p.__file__)", cwd=folder).startswith(
            str(site)
        )
    return venv / "bin"
