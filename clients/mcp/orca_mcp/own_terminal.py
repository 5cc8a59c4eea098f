"""Recognising the calling agent's own terminal.

Our `ORCA_TERMINAL` is not enough, because Codex gives its servers almost no variables. So we also look at
the processes above us. Their variable sees through tmux, whose server has left its terminal's family, and
their ids still tell when none of them has kept the variable.

Every Codex that is started without `--no-daemon` calls us through one background server, which belongs to the
terminal of the first. Then the caller may be any Codex that is in mid-turn, except one that it has created.
"""

import contextlib
import os
import socket
import sys
from collections.abc import Iterator
from typing import Any

import psutil

_BETWEEN_TURNS = ("idle", "done", "error")
_CREATORS_KEPT = 4096


def _lineage() -> Iterator[psutil.Process]:
    """This process and those above it, as far as the system shows them."""
    process: psutil.Process | None = psutil.Process()
    with contextlib.suppress(psutil.Error):
        while process:
            yield process
            process = process.parent()


class OwnTerminal:
    def __init__(self) -> None:
        self.is_shared = False
        self._handles: set[str] = set()
        self._pids: set[int] = set()
        self._creators: dict[str, object] = {}  # by handle
        for process in _lineage():
            self._pids.add(process.pid)
            # On macOS, `environ` raises SystemError for some processes that it may not read.
            with contextlib.suppress(psutil.Error, OSError, SystemError):
                if sys.platform != "win32":
                    self._pids.add(os.getsid(process.pid))  # a terminal's shell leads its session
                self.is_shared |= {"app-server", "--managed-daemon"} <= set(process.cmdline())
                self._handles.add(process.environ().get("ORCA_TERMINAL", ""))

    def note_created(self, handle: str, conversation: object) -> None:
        if self.is_shared and conversation:
            self._creators[handle] = conversation
            if len(self._creators) > _CREATORS_KEPT:
                del self._creators[next(iter(self._creators))]

    def may_be(self, terminal: dict[str, Any], hostname: str, conversation: object) -> bool:
        """`hostname` is the daemon's: on another machine, an equal process id means nothing."""
        handle, program = terminal["handle"], terminal["program"]
        runs_here = terminal["status"] == "running" and hostname == socket.gethostname()
        if self.is_shared and not program:
            return False
        if self.is_shared and runs_here and program["name"] == "codex":
            its_own_worker = conversation and self._creators.get(handle) == conversation
            return program["state"] not in _BETWEEN_TURNS and not its_own_worker
        return handle in self._handles or (runs_here and terminal["pid"] in self._pids)

    def refusal(self, handle: str) -> str:
        if self.is_shared:
            return (
                f"{handle} may be your own terminal: Codex does not say which of its windows is calling. "
                "Nothing was done. If it is another's, wait until its turn is over, or ask the user."
            )
        return f"{handle} is your own terminal, so nothing was done. Start another with terminal_create."
