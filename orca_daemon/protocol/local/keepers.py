"""Finding a home's keeper among the system's processes, for when its socket is gone or silent."""

import contextlib
import os
import sys
from typing import NamedTuple

import psutil

from orca_daemon.protocol.local.processes import command_line

KEEPER_MODULE = "orca_daemon.pty.keeper"


class FoundKeeper(NamedTuple):
    process: psutil.Process
    restores_socket: bool  # from version 2 on, whose command line has the home after the socket


def find_keepers(socket_path: str) -> list[FoundKeeper]:
    """Blocks."""
    found: list[FoundKeeper] = []
    if sys.platform != "win32":
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error, OSError, ValueError):
                if os.getsid(pid) == pid:  # far cheaper than reading every command line
                    process = psutil.Process(pid)
                    words = command_line(process)
                    path, *home = words[words.index(KEEPER_MODULE) + 1 :]
                    if path == socket_path and process.uids().real == os.getuid():
                        found.append(FoundKeeper(process, bool(home)))
    return found
