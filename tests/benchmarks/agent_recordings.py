"""What the real coding agents print, recorded against the scripted model."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

import platformdirs

from orca_daemon.screen import OutputFilter
from tests.agents.sandbox import installed_agents

_ROOT = Path(__file__).parents[2]
# Each recording stops with its agent still running. This leaves the alternate screen and clears the main one.
_LEAVE = b"\x1b[?1049l\x1b[r\x1b[m\x1b[H\x1b[2J"
# These ask for reports of the focus and the colour theme. tmux would answer by typing one.
_REPORTS_ON = re.compile(rb"\x1b\[\?(?:1004|2031)h")


def cache_folder():
    """Recording takes a minute, so it is done again only when the agents or their steps change."""
    sources = [_ROOT / "tests/agents/install.sh", _ROOT / "tests/agents/record.py"]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return platformdirs.user_cache_path("orca-daemon") / "recordings" / digest[:12]


def record_agents(names, folder):
    """Return each agent's output by name, less its queries. Those that `folder` lacks are recorded first."""
    paths = {name: folder / f"{name}.raw" for name in names}
    if absent := [name for name, path in paths.items() if not path.exists()]:
        installed_agents()
        command = [sys.executable, "-m", "tests.agents.record", folder]
        recorders = [subprocess.Popen([*command, name], cwd=_ROOT) for name in absent]
        failed = [name for name, recorder in zip(absent, recorders, strict=True) if recorder.wait()]
        assert not failed, f"could not record {', '.join(failed)}"
    return {name: _replayable(path.read_bytes()) for name, path in paths.items()}


def _replayable(recording):
    return _LEAVE + _REPORTS_ON.sub(b"", OutputFilter().feed(recording).data)


def in_equal_shares(recordings):
    """One after the other, with the shorter ones repeated, so that each agent has about as many bytes."""
    longest = max(map(len, recordings))
    return b"".join(recording * round(longest / len(recording)) for recording in recordings)
