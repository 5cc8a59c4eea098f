"""Check that an install needs no compiler on any supported platform. It needs `uv`, and the package index.

For each platform and Python it picks the versions that a plain `pip install` would, and only then asks
whether each has a wheel there. `--only-binary` alone hides a fault, by falling back to an older version.
"""

import functools
import itertools
import os
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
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
# Reported, but no failure: no version of it has a wheel for musl. docs/install.md says what to do there.
KNOWN_ON_MUSL = "google-re2"
_UV = find_uv_bin()  # not in the threads, where sysconfig may be only half loaded


def without_wheels(requirements: list[str], platform: str, python: str) -> list[str]:
    """The chosen versions that have only a source package. uv's lock file lists just the wheels that fit."""
    command = [_UV, "pip", "compile", "-", "--format", "pylock.toml", "--quiet"]
    command += ["--python", sys.executable, "--python-platform", platform, "--python-version", python]
    env = {"UV_NATIVE_TLS": "1", **os.environ, "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    text = subprocess.check_output(command, input="\n".join(requirements), env=env, text=True)
    packages = tomllib.loads(text)["packages"]
    return [f"{package['name']}=={package['version']}" for package in packages if not package.get("wheels")]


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
    targets = list(itertools.product(PLATFORMS, PYTHONS))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda target: without_wheels(wanted, *target), targets))
    short, faults = 0, 0
    for (platform, python), pins in zip(targets, found, strict=True):
        if lacking := [pin for pin in pins if not is_pure_python(pin)]:
            known = "musl" in platform and [pin.partition("==")[0] for pin in lacking] == [KNOWN_ON_MUSL]
            print(f"{platform}, Python {python}: {', '.join(lacking)}{' (known)' * known}")
            short, faults = short + 1, faults + (not known)
    print(f"{short} of {len(targets)} combinations would need a compiler, {faults} of them unexpectedly.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
