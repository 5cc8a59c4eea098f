"""A real daemon in a private home."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import psutil

from orca_daemon.protocol.local.keepers import KEEPER_MODULE
from orca_daemon.protocol.local.processes import command_line, environment
from tests.support.rpc import DEADLINE, Rpc, result_of

ORCA = str(Path(sys.executable).with_name("orca"))
# PowerShell would otherwise report home, and look for a newer version.
QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}


class Daemon:
    def __init__(self, root):
        self.home = Path(root, "orca")
        self.user_home = Path(root, "user")
        self.user_home.mkdir(parents=True)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.user_home),
            "ORCA_HOME": str(self.home),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            **QUIET,
        }
        if "ORCA_NO_EXTENSIONS" in os.environ:
            self.env["ORCA_NO_EXTENSIONS"] = os.environ["ORCA_NO_EXTENSIONS"]
        self.process = None
        self.ready = {}
        self._arguments = ()
        self._clients = []

    def configure(self, toml):
        self.home.mkdir(0o700, parents=True, exist_ok=True)
        (self.home / "config.toml").write_text(toml)

    def start(self, *arguments, port=0, launcher=(ORCA,), **popen):
        """Run `orca serve` and wait for its ready line."""
        self._arguments = arguments
        command = [*launcher, "serve", "--port", str(port), "--json", *arguments]
        self.process = subprocess.Popen(
            command, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **popen
        )
        with self.process.stdout as output:
            assert select.select([output], [], [], DEADLINE)[0], "the daemon never became ready"
            self.ready = json.loads(output.readline())
        assert self.ready.get("type") == "ready", self.ready
        return self

    @property
    def url(self):
        return self.ready["url"]

    @property
    def token(self):
        return json.loads((self.home / "runtime.json").read_text())["token"]

    def stop(self, how=signal.SIGTERM):
        """Stop the daemon alone; its terminals live on."""
        self.process.send_signal(how)
        return self.process.wait(DEADLINE)

    def resume(self):
        """Start again on the same port."""
        return self.start(*self._arguments, port=self.url.rpartition(":")[2])

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        return self.resume()

    def power_off(self):
        """Kill the daemon, the keeper and every program, with no chance to save anything."""
        while processes := self.processes():
            for keeper in self.running(KEEPER_MODULE):
                with contextlib.suppress(psutil.NoSuchProcess):
                    processes += keeper.children(recursive=True)
            for end in (psutil.Process.suspend, psutil.Process.kill):
                for process in processes:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        end(process)
            self.process.wait(DEADLINE)

    def reboot(self):
        self.power_off()
        return self.resume()

    def call(self, method, /, **params):
        """Make one call over HTTP. `for_` stands for `for`."""
        params = {name.rstrip("_"): value for name, value in params.items()}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/rpc", body, headers)
        with urllib.request.urlopen(request, timeout=DEADLINE) as response:
            return result_of(json.load(response))

    async def connect(self):
        self._clients.append(await Rpc.connect(self.url, self.token))
        return self._clients[-1]

    async def disconnect(self):
        while self._clients:
            await self._clients.pop().close()

    def cli(self, *arguments, launcher=(ORCA,), env=None, **options):
        options = {"capture_output": True, "text": True, "timeout": DEADLINE, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run([*launcher, *map(str, arguments)], env=self.env | (env or {}), **options)

    def processes(self):
        """Every live process that this home gave rise to: daemons, the keeper, shells and their children."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if environment(process).get("HOME") == self.env["HOME"]:
                    found.append(process)
        return found

    def running(self, word):
        """Those with this word in their argv, less their forks, which have the same argv until they exec."""
        parents = {}
        for process in self.processes():
            with contextlib.suppress(psutil.Error):  # any process may end while we look at it
                if word in command_line(process):
                    parents[process] = process.ppid()
        pids = {process.pid for process in parents}
        return [process for process, parent in parents.items() if parent not in pids]

    def keeper(self):
        (keeper,) = self.running(KEEPER_MODULE)
        return keeper

    def close(self):
        """End everything, and fail if the product leaves a process behind."""
        try:
            if self.processes():
                self.cli("stop", "--close-terminals")
            if self.process:
                self.process.wait(DEADLINE)
            _, alive = psutil.wait_procs(self.processes(), timeout=10)
            leaked = []
            for process in set(alive).intersection(self.processes()):
                with contextlib.suppress(psutil.Error):
                    leaked.append(command_line(process))
        finally:
            for process in self.processes():
                with contextlib.suppress(psutil.Error):
                    process.kill()
        assert not leaked, f"processes outlived the daemon: {leaked}"
        log = self.home / "logs" / "daemon.log"
        assert not log.exists() or "Traceback" not in log.read_text(), log.read_text()
