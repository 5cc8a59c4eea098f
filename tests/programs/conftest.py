import json
import os
import signal
import sys
from pathlib import Path

import pytest

from tests.terminals.helpers import show

PROFILE = r"""
clearKeys = ["C-u"]

[[rules]]
name = "permission"
state = "blocked"
reason = "permission"
message = "Run it?"
beforeCursor = '^Run it\? \[Y/n\] '

[[rules]]
name = "failed"
state = "error"
bottom = '^Failed\ntoy>'

[[rules]]
name = "box"
state = "idle"
beforeCursor = '^toy> '

[[rules]]
name = "draft"
state = "idle"
beforeCursor = '^toy> (?P<draft>.+)'

[[rules]]
name = "thinking"
state = "working"
beforeCursor = '^thinking'
"""


class Toy:
    def __init__(self, rpc, handle, folder):
        self.rpc, self.handle, self._log = rpc, handle, folder / "log"

    @property
    def log(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()] if self._log.exists() else []

    async def call(self, method, **params):
        return await self.rpc.call(f"terminal.{method}", terminal=self.handle, **params)

    async def refused(self, method, **params):
        return await self.rpc.refused(f"terminal.{method}", terminal=self.handle, **params)

    async def prompt(self, text, **params):
        return await self.call("prompt", text=text, **{"wait": True, "timeoutMs": 50_000, **params})

    async def settled(self, **params):
        return (await self.rpc.wait(self.handle, "settled", **params))["program"]

    async def hold(self, **params):
        """Start a turn that lasts until `release`, and return once the daemon knows that it works."""
        await self.rpc.call("events.subscribe")
        result = await self.prompt("HOLD", wait=False, **params)
        await self.working()
        return result

    async def working(self):
        """Take events until the daemon knows that a turn has begun."""
        program = {}
        while program.get("state") != "working" or program["source"] == "output":  # that is its start
            program = (await self.rpc.notification())[1]["terminal"]["program"] or {}

    async def release(self):
        os.kill((await show(self.rpc, self.handle))["foregroundPid"], signal.SIGUSR1)


@pytest.fixture
def toy_profile(daemon):
    """The path of a profile for the toy, which is not written yet."""
    (daemon.home / "agents").mkdir()
    return daemon.home / "agents" / "toy.toml", PROFILE


@pytest.fixture
def start_toy(rpc, toy_profile, tmp_path):
    async def start(*options, profile=False, **params):
        if profile:
            toy_profile[0].write_text(PROFILE)
        argv = [sys.executable, str(Path(__file__).with_name("toy.py")), str(tmp_path), *options]
        return Toy(rpc, await rpc.create(argv=argv, **params), tmp_path)

    return start


@pytest.fixture(params=["reports", "rules"])
async def toy(request, start_toy):
    """A toy that is ready, whose state comes from its own reports or from a profile's rules."""
    toy = await (start_toy("osc") if request.param == "reports" else start_toy(profile=True))
    assert (await toy.settled())["state"] == "idle"
    return toy
