"""`homes/N` is what a daemon stored in format version N. It must open, whole, for good: never rewrite one."""

import json
import shutil
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "home", sorted(Path(__file__).with_name("homes").iterdir()), ids=lambda path: path.name
)
def test_a_stored_home_opens_whole(new_daemon, home):
    daemon = new_daemon()
    shutil.copytree(home, daemon.home)
    assert daemon.start().call("status.get")["warnings"] == []
    (terminal,) = daemon.call("terminal.list")["terminals"]
    assert (terminal["title"], terminal["status"], terminal["exitCode"]) == ("kept", "exited", 3)
    assert daemon.call("terminal.read", terminal="kept")["lines"] == [
        *"123456",
        "日本語 and a line that wraps",
    ]
    assert "31m日本語" in daemon.call("terminal.snapshot", terminal="kept")["ansi"]
    (project,) = daemon.call("project.list")["projects"]
    assert project["runtime"] == {"kind": "ssh", "host": "build.example", "port": 2222}


def test_a_terminal_from_before_stored_launches_is_restarted_as_a_shell(new_daemon, tmp_path):
    daemon = new_daemon()
    shutil.copytree(Path(__file__).with_name("homes") / "1", daemon.home)
    (file,) = daemon.home.glob("terminals/*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"cwd": str(tmp_path)}))
    (warning,) = daemon.start().call("terminal.restart", terminal="kept")["warnings"]
    assert "No launch is stored" in warning
    assert daemon.call("terminal.run", terminal="kept", command="pwd")["output"] == f"{tmp_path}\n"
    assert daemon.call("terminal.read", terminal="kept")["lines"][:6] == [*"123456"]
