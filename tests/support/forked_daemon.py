"""A real daemon that restarts in milliseconds, for tests that restart it hundreds of times.

Most of a start goes on importing modules. So one process imports them once, and forks to run
`orca serve` whenever it reads a line. It never runs a daemon itself, so a child inherits no state.
"""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

from tests.support.daemon import Daemon
from tests.support.rpc import DEADLINE


class ForkedDaemon(Daemon):
    def start(self):
        self._forker = subprocess.Popen(
            [sys.executable, "-m", __name__],
            cwd=Path(__file__).parents[2],
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        return self.resume()

    def launch(self):
        """Start a daemon, and do not wait for it to be ready."""
        self._forker.stdin.write(b"\n")
        self.pid = self._next_message()["forked"]

    def resume(self):
        """Start again, on any free port."""
        self.launch()
        self.ready = self._next_message()
        assert self.ready.get("type") == "ready", self.ready
        return self

    def stop(self, how=signal.SIGTERM):
        os.kill(self.pid, how)
        while "ended" not in (message := self._next_message()):
            pass
        assert message["ended"] == (-how if how == signal.SIGKILL else 0)

    def close(self):
        self._forker.stdin.close()  # it leaves once its last daemon has
        self.process = self._forker
        with self._forker.stdout:
            super().close()

    def _next_message(self):
        assert select.select([self._forker.stdout], [], [], DEADLINE)[0], "the daemon does not answer"
        return json.loads(self._forker.stdout.readline())


def _fork_on_request():
    import orca_cli
    import orca_daemon.server.daemon  # noqa: F401

    sys.argv[1:] = ["serve", "--port", "0", "--json"]
    while sys.stdin.readline():
        if not (pid := os.fork()):
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            print(json.dumps({"forked": os.getpid()}), flush=True)
            os._exit(orca_cli.main())
        print(json.dumps({"ended": os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])}), flush=True)


if __name__ == "__main__":
    _fork_on_request()
