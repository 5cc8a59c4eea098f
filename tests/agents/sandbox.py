"""The only way that tests start a real coding agent.

    with Sandbox(tmp_path) as sandbox:
        with sandbox.terminal("codex", "--no-daemon") as terminal:   # on a bare PTY
            terminal.wait_for("Trust and continue")
        daemon = sandbox.daemon().start()                            # or under a daemon
        daemon.call("terminal.create", cwd=str(sandbox.project), command="claude")

Whatever starts here has an environment made from nothing, a private home, and a network namespace with only
loopback. So an agent holds no real key, and the scripted model is all that it can reach.

`install.sh` installs the agents, and `ORCA_TEST_AGENTS` names the folder of their commands.
"""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from tests.agents import home
from tests.agents.catalogue import AGENTS
from tests.agents.daemon import SandboxedDaemon
from tests.agents.terminal import BareTerminal
from tests.support.programs import missing, need

_ROOT = Path(__file__).parents[2]


def installed_agents():
    """Return the folder of the agents' commands."""
    folder = os.environ.get("ORCA_TEST_AGENTS")
    if not folder or not all(Path(folder, name).exists() for name in AGENTS):
        missing("The set of coding agents (see tests/agents/install.sh and ORCA_TEST_AGENTS)")
    return Path(folder).absolute()


class Sandbox:
    def __init__(self, folder):
        self.home = Path(folder, "user")
        self.project = Path(folder, "project")  # an empty git repository for the agents to work in
        self._folder = Path(folder)
        self._model_log = Path(folder, "model.log")
        self._env = {
            "HOME": str(self.home),
            "TMPDIR": str(Path(folder, "tmp")),
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "SHELL": need("bash"),
            "LANG": "C.UTF-8",
        }

    def __enter__(self):
        programs = installed_agents()
        for folder in (self.home, self.project, Path(self._env["TMPDIR"])):
            folder.mkdir(parents=True)
        self._model_log.touch()
        with contextlib.ExitStack() as stack:
            self._model = stack.enter_context(self._start_model())
            port = self._model.stdout.readline().strip()
            assert port, "the model did not start in a network namespace of its own"
            devices = Path(f"/proc/{self._model.pid}/net/dev").read_text().splitlines()[2:]
            assert [line.split(":")[0].strip() for line in devices] == ["lo"], devices
            self._namespace = _namespace_of(self._model.pid)
            assert self._namespace not in (None, _namespace_of(os.getpid()))
            stack.callback(self._end_processes)
            home.furnish(self.home, programs, f"http://127.0.0.1:{port}", self._namespace)
            subprocess.run([need("git"), "init", "--quiet", self.project], env=self._env, check=True)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._cleanup.close()

    def terminal(self, *argv, cols=120, rows=40):
        """Start a program in the project, on a PTY that the test holds."""
        login = [self._env["SHELL"], "-lc", 'exec "$@"', "bash", *argv]
        env = self._env | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        return BareTerminal([*self._entrance(), *login], env, self.project, cols, rows)

    def daemon(self):
        """Return a daemon that is not started yet, whose shells find the agents. It closes with us."""
        daemon = SandboxedDaemon(self._folder / "daemon", self._entrance(), self._env)
        self._cleanup.callback(daemon.close)
        return daemon

    def model_events(self):
        """The start and end of each request that the model has had."""
        return [json.loads(line) for line in self._model_log.read_text().splitlines()]

    def _start_model(self):
        """The model's process makes the namespace, and the others join it."""
        as_root = ["--map-root-user"] if os.geteuid() else []
        loopback_up = [need("sh"), "-c", '"$0" link set lo up && exec "$@"', need("ip")]
        model = [sys.executable, "-m", "tests.agents.model", self._model_log]
        return subprocess.Popen(
            [need("unshare"), "--net", *as_root, *loopback_up, *model],
            env={},
            cwd=_ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def _entrance(self):
        """The start of a command line that runs the rest of it in the namespace."""
        assert self._model.poll() is None, "the sandbox has ended"
        as_root = ["--user", "--preserve-credentials"] if os.geteuid() else []
        return [need("nsenter"), "--target", str(self._model.pid), "--net", *as_root, "--"]

    def _end_processes(self):
        """Agents leave detached helpers behind. All that is in our namespace was started through us."""
        while inside := [
            process
            for process in psutil.process_iter()
            # The model stays until the end, so that Linux cannot give the namespace's number to another.
            if process.pid != self._model.pid and _namespace_of(process.pid) == self._namespace
        ]:
            for process in inside:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()


def _namespace_of(pid):
    try:
        return os.readlink(f"/proc/{pid}/ns/net")
    except OSError:  # it has ended, or is another user's
        return None
