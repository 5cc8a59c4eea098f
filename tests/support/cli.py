"""Reading the CLI's answers, and running it inside a real PTY."""

import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time

from tests.support.daemon import ORCA
from tests.support.rpc import DEADLINE

_TAKE_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


def result(daemon, *arguments, **options):
    done = daemon.cli("--json", *arguments, **options)
    assert (done.returncode, done.stderr) == (0, ""), done
    envelope = json.loads(done.stdout)
    assert envelope["ok"] is True
    return envelope["result"]


def failure(daemon, *arguments, status=1, **options):
    done = daemon.cli("--json", *arguments, **options)
    assert (done.returncode, done.stderr) == (status, ""), done
    envelope = json.loads(done.stdout)
    assert envelope["ok"] is False
    return envelope["error"]


def text(daemon, *arguments, **options):
    done = daemon.cli(*arguments, **options)
    assert done.returncode == 0, done
    return done.stdout


def create(daemon, **params):
    return daemon.call("terminal.create", **params)["terminal"]["handle"]


def wait(daemon, terminal, kind, **params):
    outcome = daemon.call("terminal.wait", terminal=terminal, for_=kind, timeoutMs=45_000, **params)
    assert outcome["satisfied"], daemon.call("terminal.read", terminal=terminal)["lines"]
    return outcome


def pair(host, caller, name="far", scope="control"):
    code = host.call("pairing.create", scope=scope)["code"]
    return result(caller, "environment", "add", "--name", name, "--pairing-code", code)["environment"]


class Console:
    """The CLI with a PTY as its controlling terminal. `seen` is all that it has written."""

    def __init__(self, daemon, *arguments, size=(100, 30), launcher=(ORCA,), env=None):
        self._master, self._slave = pty.openpty()
        self.resize(*size)
        self.initial_modes = self.modes()
        self.seen = b""
        self._searched = 0
        self.process = subprocess.Popen(
            [sys.executable, "-c", _TAKE_TERMINAL, *launcher, *arguments],
            env=daemon.env | {"TERM": "xterm-256color"} | (env or {}),
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)

    def modes(self):
        return termios.tcgetattr(self._master)

    def resize(self, cols, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))

    def type(self, keys):
        os.write(self._master, keys)

    def _read(self, seconds):
        if ready := select.select([self._master], [], [], seconds)[0]:
            self.seen += os.read(self._master, 65536)
        return ready

    def expect(self, pattern):
        """Wait for a match after the previous one."""
        deadline = time.monotonic() + DEADLINE
        while not (match := re.compile(pattern).search(self.seen, self._searched)):
            assert self._read(max(deadline - time.monotonic(), 0)), (pattern, self.seen[-2000:])
        self._searched = match.end()

    def finish(self):
        deadline = time.monotonic() + DEADLINE
        while self.process.poll() is None:
            assert time.monotonic() < deadline, self.seen[-2000:]
            self._read(0.05)
        while self._read(0):
            pass
        return self.process.returncode
