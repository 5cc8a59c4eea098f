"""What the hosts have in common: the same shell, in a private home."""

import contextlib
import os
import subprocess
import time

import psutil

from tests.benchmarks.stream import PROMPT
from tests.support.programs import need
from tests.support.rpc import DEADLINE


class Host:
    """A subclass gives `name` and `open`, which returns the stream of a new terminal.

    One that keeps screens also gives `screen` and `snapshot`, and can `leave_idle`.
    """

    keeps_screens = False

    def __init__(self, folder):
        self.folder = folder
        self.process = None
        self.shell = [need("bash"), "-l"]
        home = folder / "user"
        home.mkdir(exist_ok=True)
        (home / ".bash_profile").write_text(f"READY={PROMPT.decode()}; PS1=$READY; unset HISTFILE\n")
        (home / ".hushlogin").touch()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "SHELL": self.shell[0], "LANG": "C.UTF-8"}

    def start(self):
        pass

    def stop(self):
        if self.process:
            children = psutil.Process(self.process.pid).children(recursive=True)
            self.process.kill()
            self.process.wait()
            for child in children:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()

    def open_beside(self, stream):
        """Return the stream of another terminal: the same connection, if the host can do that."""
        return self.open()

    def close(self, stream):
        """End the stream and its terminals."""
        stream.disconnect()

    @contextlib.contextmanager
    def terminal(self):
        """A shell at its prompt."""
        stream = self.open()
        try:
            yield stream.until()
        finally:
            self.close(stream)

    def leave_idle(self, count):
        """Make shells that sit at their prompts with nobody watching."""
        stream = self.open().until()
        for _ in range(count - 1):
            self.open_beside(stream).until()
        stream.disconnect()

    def type_into_newest(self, stream):
        """Have the stream's keys go to the terminal that `open_beside` made last."""

    def screen_at_prompt(self, stream):
        """Read the screen, which must be as far on as the stream that has just shown the prompt."""
        rows = self.screen(stream)
        # Full-screen output can leave the cursor near the end of a row, so that the prompt wraps.
        assert PROMPT.decode() in "".join(rows), f"{self.name}'s screen is behind its stream: {rows}"

    def cpu_seconds(self):
        """Of all the server's threads, by Linux's `clock_getcpuclockid`. psutil counts in 10 ms ticks."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def launch(self, command, is_ready):
        """Start the server, and return the first true value of `is_ready`."""
        log = self.folder / "server.log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                command,
                env=self.env,
                cwd=self.env["HOME"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + DEADLINE
        while not (found := is_ready()):
            assert self.process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        return found

    def listening_port(self):
        sockets = psutil.Process(self.process.pid).net_connections("tcp")
        addresses = [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]
        assert all(address.ip == "127.0.0.1" for address in addresses), f"{self.name} is on {addresses}"
        return addresses[0].port if addresses else None
