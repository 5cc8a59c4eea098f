"""The parts of the Windows back end that need no Windows."""

from types import SimpleNamespace

import platformdirs
import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local import home
from orca_daemon.pty.windows.foreground import Member, foreground_job
from orca_daemon.pty.windows.signals import signal_name
from orca_daemon.terminals.input.keys import Modes, encode_for_console
from tests.support.programs import posix_only

# Each process is "pid<parent name", oldest first. The shell is 1, and a name in capitals has a window.
# $ is the latest prompt.
TREES = {
    "a prompt": ("9<0 CONHOST, 1<0 cmd", [1]),
    "an agent and its tools": ("1<0 cmd, 2<1 node, 3<2 git, 4<3 cmd", [2, 3, 4]),
    "a background server, then an agent": ("1<0 cmd, 2<1 server, 3<1 node, 4<2 worker", [3]),
    "an editor in its own window": ("1<0 cmd, 2<1 CODE, 3<2 node", [1]),
    "a daemon that git left": ("1<0 cmd, 3<2 git", [1]),
    "Git Bash at its prompt": ("1<0 bash, 2<1 bash", [1]),
    "an agent in Git Bash": ("1<0 bash, 2<1 bash, 3<2 bash, 4<3 node, 5<4 bash", [4, 5]),
    "an orphan whose parent's pid was reused": ("1<0 cmd, 3<2 git, 2<1 node", [2]),
    "sleep in Git Bash, whose parent has gone": ("1<0 bash, 2<1 bash, $, 4<3 sleep", [4]),
    "a pipeline in Git Bash": ("1<0 bash, 2<1 bash, $, 4<3 cat, 5<2 bash, 6<5 node", [4, 6]),
    "npm's script in Git Bash": ("1<0 bash, 2<1 bash, $, 4<3 sh, 5<4 node, 7<6 grep", [4, 5, 7]),
    "ssh-agent behind Git Bash's prompt": ("1<0 bash, 2<1 bash, 4<3 ssh-agent, $, 5<4 helper", [1]),
    "an editor opened from Git Bash": ("1<0 bash, 2<1 bash, $, 4<3 CODE, 5<4 node", [1]),
    "a daemon that git left in PowerShell": ("1<0 pwsh, $, 3<2 git", [1]),
    "a shell that has gone": ("2<1 node", []),
}


@pytest.mark.parametrize(("tree", "job"), TREES.values(), ids=TREES)
def test_the_foreground_job_is_inferred(tree, job):
    members, prompted = [], None
    for age, process in enumerate(tree.split(", ")):
        if process == "$":
            prompted = age
            continue
        pid, parent, name = process.replace("<", " ").split()
        members.append(Member(int(pid), int(parent), f"{name}.exe", age, name.islower()))
    assert foreground_job(1, members[::-1], prompted) == job


@pytest.mark.parametrize("given", ["SIGINT", "int", "sigInt", 2, "2"])
def test_a_signal_has_several_spellings(given):
    assert signal_name(given) == "SIGINT"


@pytest.mark.parametrize(
    ("given", "code"),
    [("SIGHUP", "unsupported"), (10, "unsupported"), ("SIG", "invalid_argument"), (0, "invalid_argument")],
)
def test_other_signals_are_refused(given, code):
    with pytest.raises(OrcaError) as refusal:
        signal_name(given)
    assert refusal.value.code == code


@posix_only
def test_the_default_home_is_named_by_where_it_really_is(tmp_path, monkeypatch):
    """A link stands in for the way in which Windows redirects the Store's Python."""
    (tmp_path / "package").mkdir()
    (tmp_path / "AppData").symlink_to(tmp_path / "package")
    monkeypatch.delenv("ORCA_HOME", raising=False)
    monkeypatch.setattr(platformdirs, "user_state_dir", lambda *_, **__: str(tmp_path / "AppData/orca"))
    monkeypatch.setattr(home, "sys", SimpleNamespace(platform="win32"))
    assert home.Home().folder == str(tmp_path.resolve() / "package" / "orca")


def test_a_line_feed_becomes_enter_unless_the_program_reads_bytes():
    assert encode_for_console(b"a\nb\r\nc\r", Modes()) == b"a\rb\rc\r"
    assert encode_for_console(b"a\nb", Modes(bracketed_paste=True)) == b"a\nb"
