"""A read-only home, a moved installation, and what a crash leaves behind."""

import subprocess
import sys

import pytest

from tests.repair.helpers import copy_installation, is_kept, refused, warnings
from tests.support.cli import failure, result
from tests.support.programs import missing
from tests.support.transports import LISTEN


@pytest.fixture
def disk(tmp_path):
    """List it before `new_daemon`, so that it is unmounted last."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk], capture_output=True).returncode:
        missing("the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("used", [False, True], ids=["new", "used"])
def test_a_read_only_home_is_named_with_the_remedy(disk, new_daemon, used):
    daemon = new_daemon("disk/host")
    if used:
        daemon.start().stop()
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    code = new_daemon().start(*LISTEN).call("pairing.create")["code"]
    add = ["environment", "add", "--name", "far", "--pairing-code", code]
    for verb in (["serve", "--port", 0], ["status"], add):
        message = failure(daemon, *verb)["message"]
        assert all(part in message for part in (str(daemon.home), "Read-only", "ORCA_HOME")), message
        assert "Errno" not in message
    assert result(daemon, "stop")["wasRunning"] is False


def test_a_moved_installation_is_named_and_costs_no_program(new_daemon, tmp_path):
    daemon = new_daemon().start(launcher=copy_installation(tmp_path / "venv"))
    (tmp_path / "venv").rename(tmp_path / "moved")
    refusal = refused(daemon, "terminal.create")
    assert refusal.data["reason"] == "installation_missing"
    assert str(tmp_path / "venv") in refusal.message and "orca stop" in refusal.message
    assert refusal.message in warnings(daemon)

    (tmp_path / "moved").rename(tmp_path / "venv")
    handle = daemon.call("terminal.create")["terminal"]["handle"]
    daemon.call("terminal.run", terminal=handle, command="kept=yes")
    (tmp_path / "venv").rename(tmp_path / "moved")
    assert daemon.call("terminal.create")  # now that a keeper runs, it needs none of the files
    assert is_kept(daemon.restart(), handle)


def test_a_start_removes_unfinished_writes_but_not_one_under_way(new_daemon, tmp_path):
    daemon = new_daemon()
    daemon.configure("")
    dotfiles = tmp_path / "dotfiles"
    dotfiles.mkdir()
    (daemon.home / "config.toml").rename(dotfiles / "config.toml")
    (daemon.home / "config.toml").symlink_to(dotfiles / "config.toml")

    def write(path, instead_of_sync):
        source = "import os, sys; from orca_daemon.protocol.local.files import write_private; "
        source += f"os.fsync = lambda _: {instead_of_sync}; write_private(sys.argv[1], b'whole')"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", source, path], **pipes)

    for path in (daemon.home / "projects.json", dotfiles / "config.toml"):
        write(path, "os._exit(1)").communicate()
    (daemon.home / ".k3x9a1bq.tmp").touch()  # as the first release names them
    (dotfiles / ".editor.tmp").touch()
    with write(daemon.home / "slow", "input('writing\\n')") as slow:
        slow.stdout.readline()
        assert len(list(tmp_path.rglob("*.tmp"))) == 5
        daemon.start()
        slow.communicate(b"\n")
    assert (daemon.home / "slow").read_text() == "whole"
    assert list(tmp_path.rglob("*.tmp")) == [dotfiles / ".editor.tmp"]
