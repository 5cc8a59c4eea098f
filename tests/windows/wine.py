"""A private Windows machine: its own Wine prefix, and so its own wineserver and processes.

To try something by hand: python -m tests.windows.wine ARGUMENTS runs Windows Python in one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.programs import missing, need

PROJECT = Path(__file__).resolve().parents[2]
SOURCES = [
    PROJECT,
    PROJECT / "clients/python",
    PROJECT / "clients/cli",
    PROJECT / "clients/mcp",
    PROJECT / "tests/windows/site",
]
PACKAGE_FOLDERS = ("", "win32", "win32/lib")  # a .pth file would add the last two, for pywin32
# A program that Linux starts has no console, so this starts it again with a hidden one.
WITH_CONSOLE = """
import subprocess, sys
how = dict(stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr, creationflags=subprocess.CREATE_NO_WINDOW)
sys.exit(subprocess.call([sys.executable, *sys.argv[1:]], **how))
"""


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, root):
        built = Path(os.environ.get("ORCA_TEST_WINE") or missing("Wine (tests/windows/build_wine.py)"))
        self.root = Path(root)
        self.python = built / "python/python.exe"
        self.pwsh = next((built / "pwsh").rglob("pwsh.exe"))
        self.env = {
            "PATH": os.defpath,
            "HOME": str(root),
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(self.root / "prefix"),
            "WINEDEBUG": "-all",
            "WINEPATH": windows_path(self.pwsh.parent),
            "PYTHONPATH": ";".join(
                map(windows_path, [*SOURCES, *(built / "packages" / sub for sub in PACKAGE_FOLDERS)])
            ),
            "PYTHONPYCACHEPREFIX": windows_path(built / "bytecode"),
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
        }
        self._copy_prefix(built / "prefix", self.root / "prefix")
        # Started apart, the server and Wine's services do not hold on to the first command's output.
        self._quietly("wineserver", "--persistent")
        self._quietly("wine", "cmd", "/c", "exit")

    @staticmethod
    def _copy_prefix(source, target):
        """Copy the registry and the user's folders, and share the large system folder."""
        shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns("windows"))
        (target / "drive_c/windows").symlink_to(source / "drive_c/windows")

    def _quietly(self, program, *arguments):
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run([need(program), *arguments], env=self.env, timeout=120, **streams)

    def command(self, *arguments):
        """The Linux command that runs Windows Python with `arguments`. Its streams must be pipes."""
        return [need("wine"), str(self.python), "-c", WITH_CONSOLE, *map(str, arguments)]

    def run(self, *arguments, input="", timeout=120):
        options = {"env": self.env, "cwd": self.root, "encoding": "utf-8", "errors": "replace"}
        # Wine leaks standard error to every descendant, so that pipe does not end while a daemon runs.
        errors, errors_in = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        with open(errors, "rb") as errors, open(errors_in, "wb") as errors_in:
            streams = {"input": input, "stdout": subprocess.PIPE, "stderr": errors_in}
            result = subprocess.run(self.command(*arguments), timeout=timeout, **streams, **options)
            result.stderr = (errors.read() or b"").decode(errors="replace")
        return result

    def close(self):
        """End every process of this prefix, and no other."""
        self._quietly("wineserver", "--kill")
        self._quietly("wineserver", "--wait")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        wine = Wine(folder)
        try:
            result = wine.run(*sys.argv[1:])
        finally:
            wine.close()
    print(result.stdout, result.stderr, sep="", end="")
    sys.exit(result.returncode)
