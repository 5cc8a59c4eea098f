"""The installation, the daemon and its keeper."""

import importlib.util
import os
import platform
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from typing import Any

import psutil

from orca_cli.doctor.finding import Finding
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.local.keepers import find_keepers
from orca_daemon.protocol.versions import CAPABILITIES, VERSION

_RESTART = "Run `orca stop`. The next command starts this version" + (
    ". On Windows that ends the terminals." if sys.platform == "win32" else ", and the terminals live on."
)


def install() -> Iterator[Finding]:
    yield Finding("install", "ok", f"orca-daemon {VERSION} on Python {platform.python_version()}")
    scripts, found = sysconfig.get_path("scripts"), shutil.which("orca")
    ours = shutil.which("orca", path=scripts) or sys.argv[0]
    if not found:
        yield Finding("install", "note", "`orca` is not on PATH.", f"Add {os.path.dirname(ours)} to PATH.")
    elif sys.platform != "win32" and os.path.realpath(found) != os.path.realpath(ours):  # Windows has copies
        remedy = f"Type `orca-daemon`, or put {os.path.dirname(ours)} first on PATH."
        yield Finding("install", "note", f"`orca` on PATH is another program: {found}.", remedy)
    if not importlib.util.find_spec("mcp"):
        yield Finding("install", "note", "The MCP server is not installed.", "`orca mcp` says how to add it.")


def unreachable(error: OrcaError, home: Home, *, local: bool) -> Finding:
    remedy = (
        f"Run `orca serve` to see it start, and read {home.log_file}."
        if local
        else "Run `orca doctor` on that machine, and check the address in `orca environment list`."
    )
    return Finding("daemon", "fault", error.message, remedy)


def daemon(status: dict[str, Any], *, local: bool) -> Iterator[Finding]:
    count = status["runningTerminals"]
    running = f"{count} running terminal{'s' * (count != 1)}"
    yield Finding("daemon", "ok", f"Process {status['pid']} on {status['hostname']}, with {running}")
    if set(CAPABILITIES) - set(status["capabilities"]) or (local and status["version"] != VERSION):
        message = f"The daemon ({status['version']}) is not the release that this command is from."
        remedy = _RESTART if local else "Upgrade orca-daemon on that machine, and run `orca stop` there."
        yield Finding("daemon", "fault", message, remedy)
    if status.get("screenEngine") == "python":
        remedy = (
            "Unset ORCA_NO_EXTENSIONS, or install again from a wheel or with a C compiler. Then `orca stop`."
        )
        yield Finding("daemon", "note", "It uses the Python screen engine, which is slower.", remedy)
    for warning in status["warnings"]:
        yield Finding("daemon", "fault", warning, f"For more, read {status['logPath']}.")


def keeper(home: Home) -> Iterator[Finding]:
    if sys.platform == "win32":
        yield Finding("keeper", "note", "Windows has none, so terminals end when the daemon stops.")
        return
    keepers = find_keepers(home.socket_path("keeper"))
    if not keepers:
        yield Finding("keeper", "ok", "None is running. It starts with the first terminal")
    for process, is_current in keepers:
        if process.status() == psutil.STATUS_STOPPED:
            message = f"Process {process.pid} is suspended, so no terminal can start."
            yield Finding("keeper", "fault", message, f"Run `kill -CONT {process.pid}`.")
        elif is_current:
            yield Finding("keeper", "ok", f"Process {process.pid} holds the terminals while no daemon runs")
        else:
            remedy = "When no terminal matters, run `orca stop --close-terminals`."
            yield Finding("keeper", "note", f"Process {process.pid} is from an earlier release.", remedy)
