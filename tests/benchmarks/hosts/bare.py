"""No host at all: the client holds the PTY."""

import os
import signal
import termios

from tests.benchmarks.hosts.host import Host
from tests.benchmarks.screen_workloads import COLS, ROWS
from tests.benchmarks.stream import Stream


class BareStream(Stream):
    def __init__(self, shell, env):
        master, slave = os.openpty()
        termios.tcsetwinsize(master, (ROWS, COLS))
        # Not a fork, which would take the longer the more output this process holds.
        self._pid = os.posix_spawn(
            shell[0],
            shell,
            env | {"TERM": "xterm-256color"},
            file_actions=[(os.POSIX_SPAWN_OPEN, n, os.ttyname(slave), os.O_RDWR, 0) for n in range(3)],
            setsid=True,
            setsigdef=[signal.SIGPIPE],
        )
        os.close(slave)
        super().__init__(master)

    def type(self, data):
        os.write(self.descriptor, data)

    def disconnect(self):
        os.close(self.descriptor)
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)


class Bare(Host):
    name = "bare PTY"

    def open(self):
        return BareStream(self.shell, self.env)
