import asyncio
import itertools
import os
import sys
from pathlib import Path

import pytest

from orca_daemon.pty.interface import Spawn
from tests.pty.recorder import Recorder

PROGRAMS = str(Path(__file__).with_name("programs.py"))

collect_ignore = [] if sys.platform == "win32" else ["test_windows.py"]


@pytest.fixture
async def backend(tmp_path):
    """This platform's back end. tests/windows runs the folder again on Windows Python."""
    if sys.platform == "win32":
        from orca_daemon.pty.windows import WindowsBackend

        backend = WindowsBackend()
    else:
        from orca_daemon.protocol.local.home import Home
        from orca_daemon.pty.posix import PosixBackend

        backend = PosixBackend(Home(tmp_path))
    assert await backend.start() == []
    yield backend
    await backend.stop()


@pytest.fixture
async def run(backend, tmp_path):
    """Start a function of programs.py in a terminal, and return its recorder."""
    ptys = []
    numbers = itertools.count()

    async def run(*arguments, paused=False, env=None, **changes):
        handle = f"term_{os.getpid()}_{tmp_path.name}_{next(numbers)}"
        # Without `site`, which costs much of a start under Wine.
        argv = [sys.executable, "-S", PROGRAMS, *map(str, arguments)]
        fields = {"argv": argv, "command_line": None, "cwd": str(tmp_path), "cols": 80, "rows": 24} | changes
        # Unbuffered, Python would drop the rest of a write that a signal cuts short.
        env = {**os.environ, "PYTHONUNBUFFERED": "", "ORCA_TERMINAL": handle, **(env or {})}
        ptys.append(await backend.spawn(Spawn(handle=handle, env=env, memory=None, **fields)))
        return Recorder(ptys[-1], paused)

    yield run
    await asyncio.gather(*(pty.end() for pty in ptys))
    for pty in ptys:
        pty.release()
