"""Check the installed package on any platform: it has its compiled engine and its UI, and runs a command.

It uses a home of its own. cibuildwheel runs it on each wheel.
"""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from typing import Any


def orca(*arguments: str) -> Any:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "orca_cli", "--json", *arguments], stdout=subprocess.PIPE
    )
    reply = json.loads(done.stdout)
    assert reply["ok"], reply
    return reply["result"]


def check() -> None:
    assert orca("status")["screenEngine"] == "compiled"
    with urllib.request.urlopen(orca("ui")["url"]) as page:
        assert b"<title>Orca</title>" in page.read()
    orca("terminal", "create", "--title", "check")
    ran = orca("terminal", "run", "--terminal", "check", "--command", "echo $((6*7))")
    assert (ran["output"].strip(), ran["exitCode"]) == ("42", 0), ran


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(ORCA_HOME=home, SHELL="/bin/bash")  # Windows takes PowerShell
        try:
            check()
        finally:
            orca("stop", "--close-terminals")
    print("The installation works.")
