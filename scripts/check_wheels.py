"""Check that an install needs no compiler on any supported platform. It needs `uv`, and the package index.

For each platform and Python it picks the versions that a plain `pip install` would, and only then asks
whether each has a wheel there. `--only-binary` alone hides a fault, by falling back to an older version.
"""

import functools
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from uv import find_uv_bin

PROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = (
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-unknown-linux-musl",
    "aarch64-unknown-linux-musl",
)
OLDEST_MACOS = "13.0"


def resolve(requirements: list[str], platform: str, python: str, *flags: str) -> list[str] | None:
    """The pinned requirements, or None if there is no solution."""
    command = [find_uv_bin(), "pip", "compile", "-", "--no-header", "--no-annotate", "--quiet", *flags]
    command += ["--python", sys.executable, "--python-platform", platform, "--python-version", python]
    env = {"UV_NATIVE_TLS": "1", **os.environ, "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, input="\n".join(requirements), env=env, capture_output=True, text=True)
    if done.returncode and "No solution found" not in done.stderr:
        sys.exit(done.stderr)
    return None if done.returncode else re.findall(r"^\S+==\S+", done.stdout, re.MULTILINE)


def without_wheels(pins: list[str], platform: str, python: str) -> list[str]:
    if resolve(pins, platform, python, "--no-deps", "--only-binary", ":all:") is not None:
        return []
    if len(pins) == 1:
        return pins
    halves = pins[: len(pins) // 2], pins[len(pins) // 2 :]
    return [pin for half in halves for pin in without_wheels(half, platform, python)]


@functools.cache
def is_pure_python(pin: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, pin]
        subprocess.run(command, capture_output=True)
        return any(Path(folder).glob("*-none-any.whl"))


def main() -> int:
    file = tomllib.loads(PROJECT.read_text())
    project = file["project"]
    wanted = [
        *project["dependencies"],
        *project["optional-dependencies"]["mcp"],
        *file["build-system"]["requires"],
    ]
    faults = 0
    pure: set[str] = set()
    for platform in PLATFORMS:
        for python in PYTHONS:
            pins = resolve(wanted, platform, python)
            bare = without_wheels([pin for pin in pins if pin not in pure], platform, python) if pins else []
            pure.update(filter(is_pure_python, bare))
            if lacking := [pin for pin in bare if pin not in pure] if pins else ["no set of versions fits"]:
                print(f"{platform}, Python {python}: {', '.join(lacking)}")
                faults += 1
    print(f"{faults} of {len(PLATFORMS) * len(PYTHONS)} combinations would need a compiler.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
