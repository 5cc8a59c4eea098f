"""A release's CLI and Python client against the present daemon, and its programs on the present client."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.browser import run
from tests.support.cli import Console, failure, result, text
from tests.support.rpc import DEADLINE

HERE = Path(__file__).parent


def test_the_released_cli_drives_the_present_daemon(daemon, release, tmp_path):
    old = {"launcher": [release / "orca"]}

    def orca(*arguments):
        return text(daemon, *arguments, **old)

    assert result(daemon, "status", **old)["pid"] == daemon.process.pid
    orca("project", "add", "here", tmp_path)
    handle = orca("terminal", "create", "--project", "here").strip()
    orca("terminal", "rename", handle, "work")
    orca("terminal", "resize", "work", 90, 20)
    assert orca("terminal", "run", "work", "stty size; pwd") == f"20 90\n{tmp_path}\n"
    assert daemon.cli("terminal", "run", "work", "(exit 4)", **old).returncode == 4
    orca("terminal", "send", "work", "echo sent$((6*7))", "--enter")
    assert orca("terminal", "wait", "work", "text", "--pattern", "^sent42", "--since", 0) == "sent42\n"
    for verb in ("read", "snapshot"):
        assert "sent42" in orca("terminal", verb, "work")
    assert "work" in orca("terminal", "list")
    assert handle in orca("terminal", "show", "work")
    assert "bash" in orca("shell", "list")
    orca("settings", "set", "limits.scrollbackLines", 1234)
    assert "1234" in orca("settings", "get", "limits.scrollbackLines")

    with Console(daemon, "terminal", "attach", "work", **old) as console:
        console.expect(b"sent42")
        console.type(b"echo attached$((6*7)); exit 3\r")
        console.expect(b"attached42")
        console.finish()
    assert "attached42" in orca("terminal", "tail", "work")
    assert failure(daemon, "terminal", "send", "work", "x", **old)["code"] == "terminal_exited"
    orca("terminal", "close", "work")
    assert failure(daemon, "terminal", "show", "work", **old)["code"] == "terminal_not_found"
    assert result(daemon, "stop", **old)["runningTerminals"] == 0
    assert daemon.process.wait(DEADLINE) == 0


@pytest.mark.parametrize("client", ["released", "present"])
def test_a_program_follows_its_terminal_through_the_upgrade(new_daemon, release, client):
    daemon = new_daemon().start(launcher=[release / "orca"])
    python = release / "python" if client == "released" else sys.executable
    with subprocess.Popen(
        [python, "-P", HERE / "follower.py"], env=daemon.env, stdout=subprocess.PIPE, text=True
    ) as follower:
        try:
            assert follower.stdout.readline() == "following\n"
            daemon.restart()
            assert follower.communicate(timeout=DEADLINE) == (f"done with {daemon.process.pid}\n", None)
        finally:
            follower.kill()


def test_all_that_the_released_client_exported_is_still_there(release, tmp_path):
    old, new = (
        json.loads(run(python, "-P", HERE / "exports.py", cwd=tmp_path))
        for python in (release / "python", sys.executable)
    )
    assert "AsyncClient.terminal_send" in old
    assert old.keys() - new.keys() == set()
    for name, (positional, named, required) in old.items():
        assert new[name][0][: len(positional)] == positional, name
        assert set(named) <= set(new[name][1]), name
        assert set(new[name][2]) <= set(required), name


def test_every_released_verb_and_flag_is_still_there(release, tmp_path):
    script = (
        "from orca_cli.verbs import VERBS, load\n"
        "for verb in VERBS: print(verb, *(f'\\n{verb} {flag.name}' for flag in load(verb).flags), sep='')"
    )
    old, new = (
        set(run(python, "-c", script, cwd=tmp_path).splitlines())
        for python in (release / "python", sys.executable)
    )
    assert "terminal send --enter" in old
    assert old - new == set()
