"""Recognising the terminal that this server runs in, which is the calling agent's own."""

import contextlib
import os
import socket
import sys
from typing import Any, NamedTuple, Self

import psutil


class OwnTerminal(NamedTuple):
    """Codex gives its servers almost no variables, so our own `ORCA_TERMINAL` is not enough.

    The variable of a process above us also sees through tmux, whose server has left its terminal's family.
    Process ids still tell when no process above us has kept the variable.
    """

    handles: frozenset[str]
    pids: frozenset[int]

    @classmethod
    def find(cls) -> Self:
        handles, pids = set(), set()
        for process in (psutil.Process(), *psutil.Process().parents()):
            pids.add(process.pid)
            # On macOS, `environ` raises SystemError for some processes that it may not read.
            with contextlib.suppress(psutil.Error, OSError, SystemError):
                if sys.platform != "win32":
                    pids.add(os.getsid(process.pid))  # a terminal's shell leads its session
                handles.add(process.environ().get("ORCA_TERMINAL", ""))
        return cls(frozenset(handles), frozenset(pids))

    def matches(self, terminal: dict[str, Any], hostname: str) -> bool:
        """`hostname` is the daemon's. On another machine, an equal process id means nothing."""
        return terminal["handle"] in self.handles or (
            terminal["status"] == "running"
            and terminal["pid"] in self.pids
            and hostname == socket.gethostname()
        )
