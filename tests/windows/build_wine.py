"""Build the Windows that the tests run on: a Wine prefix, CPython, our dependencies and PowerShell 7.

Usage: python tests/windows/build_wine.py FOLDER, then run the tests with ORCA_TEST_WINE=FOLDER.
It needs wine (64-bit), GNU ld and micromamba, and 1.2 GB. A part that is up to date is left alone.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PROJECT = Path(__file__).resolve().parents[2]
PYTHON = "3.11"
TEST_PACKAGES = ["colorama", "pytest", "pytest-asyncio", "pytest-timeout", "pywin32"]  # the last is for mcp
SOURCE_ONLY = ["http-ece", "jsonrpcserver"]  # pure Python, but pip takes only wheels for another platform
WINDOWS = {"sys_platform": "win32", "os_name": "nt", "platform_system": "Windows"}


def run(*command, **options):
    subprocess.run([str(word) for word in command], check=True, **options)


def conda(folder, arguments):
    run("micromamba", "create", "-qy", "--platform", "win-64", "-c", "conda-forge", "-p", folder, *arguments)


def requirements():
    """Markers are settled here, because pip would settle them for Linux."""
    wanted = []
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    for line in *project["dependencies"], *project["optional-dependencies"]["mcp"]:
        requirement = Requirement(line)
        if not requirement.marker or requirement.marker.evaluate(WINDOWS):
            wanted.append(f"{requirement.name}{requirement.specifier}")
    return wanted + TEST_PACKAGES


def packages(folder, wanted):
    pip = [sys.executable, "-m", "pip", "-q"]
    target = ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:"]
    with tempfile.TemporaryDirectory() as wheels:
        run(*pip, "wheel", "--no-deps", "-w", wheels, *SOURCE_ONLY)
        run(*pip, "install", *target, "--find-links", wheels, "--target", folder, *wanted)


def prefix(folder, settings):
    (version,) = settings
    # Without the overrides Wine would offer to download Mono and Gecko.
    env = os.environ | {"WINEPREFIX": str(folder), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    run("wine", "winecfg", "-v", version, env=env, stderr=subprocess.DEVNULL)
    run("wineserver", "--wait", env=env)
    add_random_source(folder / "drive_c/windows/system32/bcryptprimitives.dll")


def add_random_source(library):
    """Rust extensions import ProcessPrng, which Wine 8 lacks. RtlGenRandom does the same job."""
    if library.exists():
        return
    with tempfile.NamedTemporaryFile("w", suffix=".def") as exports:
        print(f"LIBRARY {library.name}", "EXPORTS ProcessPrng=advapi32.SystemFunction036", file=exports)
        exports.flush()
        run("ld", "-m", "i386pep", "--shared", "--entry", "0", "-o", library, exports.name)


def build(root):
    parts = {
        "python": (conda, [f"python={PYTHON}"]),
        "pwsh": (conda, ["--no-deps", "powershell>=7"]),
        "packages": (packages, requirements()),
        "prefix": (prefix, ["win10"]),
    }
    root.mkdir(parents=True, exist_ok=True)
    for name, (make, inputs) in parts.items():
        stamp = root / f"{name}.built"
        if stamp.exists() and stamp.read_text() == repr(inputs):
            continue
        print(f"Building {root / name}", flush=True)
        stamp.unlink(missing_ok=True)
        shutil.rmtree(root / name, ignore_errors=True)
        make(root / name, inputs)
        stamp.write_text(repr(inputs))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build(Path(sys.argv[1]).resolve())
