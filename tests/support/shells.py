"""Real shells behind a real daemon."""

import contextlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.programs import missing, need
from tests.support.transports import patched

# A build of Apple's bash 3.2 (apple-oss-distributions/bash), to take the place of bash in these tests.
APPLES_BASH = os.environ.get("ORCA_TEST_APPLES_BASH")
OLD_BASH = bool(APPLES_BASH) or sys.platform == "darwin"
needs_new_bash = pytest.mark.skipif(OLD_BASH, reason="bash 3.2 cannot do this")
RUN_SHELLS = ("bash", "zsh", "fish3", "fish4", "nu", "pwsh")
ALL_SHELLS = (*RUN_SHELLS, "dash", "ksh", "sh")

PROFILES = {
    "bash": ".bash_profile",
    "zsh": ".zshrc",
    "fish": ".config/fish/config.fish",
    "nu": ".config/nushell/config.nu",
    "pwsh": ".config/powershell/Microsoft.PowerShell_profile.ps1",
    **dict.fromkeys(("dash", "ksh", "sh"), ".profile"),
}

_RECORD = """\
import json, os, sys
with open(sys.argv[1] + ".part", "w") as file:
    argv = [os.fsencode(a).hex() for a in sys.argv[2:]]
    json.dump({"argv": argv, "env": dict(os.environ), "cwd": os.getcwd()}, file)
os.rename(sys.argv[1] + ".part", sys.argv[1])
print("recorded", os.path.basename(sys.argv[1]))
"""


def shell_path(name):
    if name == "bash" and APPLES_BASH:
        return APPLES_BASH
    if not name.startswith("fish"):
        return need(name)
    for path in filter(None, (need("fish"), shutil.which("fish"), shutil.which("/usr/bin/fish"))):
        if f"version {name[-1]}." in subprocess.check_output([path, "--version"], text=True):
            return path
    return missing(name)


def prepare_home(home):
    """Without these folders, a first fish starts indexing every manual page."""
    for parent in (".local/share", ".cache"):
        (home / parent / "fish/generated_completions").mkdir(parents=True, exist_ok=True)


class Recorder:
    """A program that notes exactly what it was started with."""

    def __init__(self, folder):
        self.folder = folder
        self.program = folder / "record"
        self.program.write_text(f"#!{sys.executable} -IS\n{_RECORD}")
        self.program.chmod(0o700)
        self.count = 0

    def argv(self, *arguments):
        self.count += 1
        return [str(self.program), str(self.folder / f"{self.count}.json"), *arguments]

    async def result(self, rpc, terminal):
        await rpc.wait(terminal, "text", pattern=rf"recorded {self.count}\.json")
        return self.read()

    def read(self):
        found = json.loads((self.folder / f"{self.count}.json").read_text())
        return found | {"argv": [bytes.fromhex(word).decode() for word in found["argv"]]}


class Shell:
    """One shell, as the default of a daemon of its own."""

    def __init__(self, name, daemon, rpc):
        self.name, self.family = name, name.rstrip("34")
        self.daemon, self.rpc, self.home = daemon, rpc, daemon.user_home

    def pick(self, posix=None, **by_family):
        """Choose this shell's wording."""
        return by_family.get(self.family, posix)

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text + "\n")

    def profile(self, text):
        self.write(PROFILES[self.family], text)

    async def run(self, terminal, command):
        result = await self.rpc.call("terminal.run", terminal=terminal, command=command, timeoutMs=30_000)
        assert result["completed"], (result, await self.rpc.screen(terminal))
        return result["exitCode"], result["output"].removesuffix("\n")

    async def enter(self, terminal, line):
        """Type a line at the prompt, and return its status once the next one shows."""
        await self.rpc.wait(terminal, "prompt")
        sent = await self.rpc.call("terminal.send", terminal=terminal, text=line, enter=True)
        return (await self.rpc.wait(terminal, "prompt", since=sent["offset"]))["exitCode"]

    async def lines(self, terminal):
        lines = (await self.rpc.call("terminal.read", terminal=terminal))["lines"]
        return [line.rstrip() for line in lines if line.strip()]

    async def ending(self, terminal):
        ended = await self.rpc.wait(terminal, "exit")
        return ended.get("signal") or ended["exitCode"]


@contextlib.asynccontextmanager
async def serving(name, daemon, *, as_apples=bool(APPLES_BASH)):
    daemon.configure(f"[terminal]\nshell = {json.dumps(shell_path(name))}\n")
    prepare_home(daemon.user_home)
    apples = patched("orca_daemon.launch.shells.marks", APPLES_BASH=(sys.platform, shell_path(name)))
    daemon.start(**{"launcher": apples} if name == "bash" and as_apples else {})
    try:
        yield Shell(name, daemon, await daemon.connect())
    finally:
        await daemon.disconnect()
