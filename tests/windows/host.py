"""The real daemon and the real CLI on Windows Python, reached from the Linux side over loopback."""

import json
import subprocess
import sys

from tests.support.daemon import Daemon
from tests.support.rpc import DEADLINE
from tests.windows.wine import windows_path

ORCA = ("-m", "orca_cli")


class WindowsHost(Daemon):
    def __init__(self, wine):
        super().__init__(wine.root / "a hôst")
        self.wine = wine
        wine.env["ORCA_HOME"] = windows_path(self.home)
        self.env = wine.env

    def start(self, *arguments, port=0):
        launcher = self.wine.command(*ORCA)
        return super().start(*arguments, port=port, launcher=launcher, stderr=subprocess.PIPE)

    def cli(self, *arguments, **options):
        return self.wine.run(*ORCA, *arguments, **options)

    def json(self, *arguments, **options):
        """The result of a CLI call that must succeed. `--json` goes before any `--`."""
        split = arguments.index("--") if "--" in arguments else len(arguments)
        done = self.cli(*arguments[:split], "--json", *arguments[split:], **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)["result"]

    def running(self, *pids):
        """Those of the Windows pids that are alive."""
        script = "import psutil; print(psutil.pids())"
        return set(pids) & set(json.loads(self.wine.run("-c", script).stdout))

    def crash(self):
        self.wine.run("-c", f"import os; os.kill({self.ready['pid']}, 9)")
        self.process.wait(DEADLINE)

    def stop(self):
        self.json("stop")
        return self.process.wait(DEADLINE)

    def close(self):
        self.wine.close()
        if self.process:
            print(self.process.stderr.read().decode(errors="replace"), file=sys.stderr)
            self.process.stderr.close()
            self.process.wait(DEADLINE)
        log = self.home / "logs/daemon.log"
        assert not log.exists() or "Traceback" not in log.read_text(), log.read_text()
