"""What macOS does differently. PTYs really run out here; its socket and psutil's fault are stand-ins."""

import errno
import os
import socket
import subprocess
import sys

import psutil
import pytest

if sys.platform == "win32":
    pytest.skip("POSIX only", allow_module_level=True)

from orca_daemon.protocol.local.keepers import find_keepers
from orca_daemon.pty.keeper import service
from orca_daemon.pty.keeper.wire import Receiver, close_all
from orca_daemon.terminals import job
from orca_daemon.terminals.shell.launcher import was_replaced
from orca_daemon.terminals.storage.mapping import map_file
from tests.support.programs import need

SPAWN_TWICE = """
import sys
from orca_daemon.protocol.local.descriptors import Reserve
from orca_daemon.pty.keeper import spawning
request = dict(argv=["/bin/true"], env={}, cwd="/", cols=80, rows=24, descriptorLimit=256)
for _ in range(2):
    print(getattr(spawning, sys.argv[1])(request, Reserve(6)).tty, flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a private set of PTYs")
@pytest.mark.parametrize("way", ["spawn_directly", "spawn_by_fork"])
def test_running_out_of_ptys_names_the_limit(way):
    one_pty = "mount -t devpts -o newinstance,max=1 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx"
    command = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", f'{one_pty} && exec "$@"', "sh"]
    done = subprocess.run([*command, sys.executable, "-c", SPAWN_TWICE, way], capture_output=True, text=True)
    assert done.stdout == "/dev/pts/0\n", done.stderr
    assert "no PTY left" in done.stderr.splitlines()[-1] and "kernel.pty.max" in done.stderr


def test_descriptors_arrive_through_a_small_buffer_that_is_full_at_first():
    class SmallSocket(socket.socket):
        refusals = 3

        def sendmsg(self, buffers, *rest):
            self.refusals -= 1
            if self.refusals >= 0 or len(b"".join(buffers)) > 1024:
                raise OSError(errno.EMSGSIZE, "Message too long")
            return super().sendmsg(buffers, *rest)

    near, far = socket.socketpair()
    with SmallSocket(fileno=near.detach()) as sender, far:
        service._send(sender, {"text": "x" * 4000}, [far.fileno()])
        sender.close()
        receiver = Receiver(far)
        ((message, fds),) = receiver.receive() or receiver.receive()
        assert len(message["text"]) == 4000 and os.path.sameopenfile(fds[0], far.fileno())
        close_all(fds)


def test_a_process_that_psutil_fails_on_counts_as_unreadable(monkeypatch, tmp_path):
    def fail(_):
        raise SystemError("returned a result with an exception set")

    monkeypatch.setattr(psutil.Process, "cmdline", fail)
    assert job.members(os.getpid())[0].argv == [psutil.Process().name()]
    assert not was_replaced(os.getpid(), ["-i"])
    assert find_keepers(str(tmp_path / "keeper.sock")) == []


def test_a_mapping_is_the_file_and_outlives_its_descriptor(tmp_path):
    path = tmp_path / "ring"
    path.write_bytes(b"old" * 5000)
    with path.open("r+b") as file:
        memory = map_file(file.fileno(), 15000)
        with pytest.raises(ValueError, match="shorter"):
            map_file(file.fileno(), 15001)
    with path.open("rb") as file, pytest.raises(PermissionError):
        map_file(file.fileno(), 15000)
    with memory:
        memory[-3:] = b"new"
        assert memory[:3] == b"old" and path.read_bytes().endswith(b"oldnew")
