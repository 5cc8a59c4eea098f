"""The parts of the Windows back end that need no Windows."""

import pytest

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.windows.foreground import Member, foreground_job
from orca_daemon.pty.windows.signals import signal_name

# Each process is "pid<parent name", oldest first. The shell is 1, and a name in capitals has a window.
TREES = {
    "a prompt": ("9<0 CONHOST, 1<0 cmd", [1]),
    "an agent and its tools": ("1<0 cmd, 2<1 node, 3<2 git, 4<3 cmd", [2, 3, 4]),
    "a background server, then an agent": ("1<0 cmd, 2<1 server, 3<1 node, 4<2 worker", [3]),
    "an editor in its own window": ("1<0 cmd, 2<1 CODE, 3<2 node", [1]),
    "a daemon that git left": ("1<0 cmd, 3<2 git", [1]),
    "Git Bash at its prompt": ("1<0 bash, 2<1 bash", [1]),
    "an agent in Git Bash": ("1<0 bash, 2<1 bash, 3<2 bash, 4<3 node, 5<4 bash", [4, 5]),
    "an orphan whose parent's pid was reused": ("1<0 cmd, 3<2 git, 2<1 node", [2]),
    "a shell that has gone": ("2<1 node", []),
}


@pytest.mark.parametrize(("tree", "job"), TREES.values(), ids=TREES)
def test_the_foreground_job_is_inferred(tree, job):
    members = []
    for age, process in enumerate(tree.split(", ")):
        pid, parent, name = process.replace("<", " ").split()
        members.append(Member(int(pid), int(parent), name, age, name.islower()))
    assert foreground_job(1, members[::-1]) == job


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
