"""The hardware and versions that a run's figures belong to."""

import datetime
import importlib.metadata
import os
import platform
import re
import subprocess
from pathlib import Path

import psutil

from orca_daemon.protocol.versions import VERSION
from orca_daemon.screen import DEFAULT_ENGINE
from tests.support.programs import need

_PROGRAMS = {"tmux": "-V", **dict.fromkeys(["ttyd", "bash", "htop", "vim", "node"], "--version")}
_PACKAGES = ["aiohttp", "uvloop", "pyte", "terminado", "tornado"]


def describe():
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    versions = [
        f"orca-daemon {VERSION} with the {DEFAULT_ENGINE} engine",
        f"Python {platform.python_version()}",
        *(f"{package} {importlib.metadata.version(package)}" for package in _PACKAGES),
        *(f"{program} {_version(program, flag)}" for program, flag in _PROGRAMS.items()),
    ]
    kernel = ".".join(platform.release().split(".")[:2])
    return (
        f"- Measured on {datetime.date.today()}, from a load average of {os.getloadavg()[0]:.1f}.\n"
        f"- {model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Linux {kernel}.\n"
        f"- {', '.join(versions)}."
    )


def _version(program, flag):
    return re.search(r"\d+(\.\d+)+[a-z]?", subprocess.check_output([need(program), flag], text=True))[0]
