"""No input is known to crash the compiled engine, so a stand-in fault is patched into the daemon."""

import json
import signal
import subprocess
import sys

from orca_daemon.screen import DEFAULT_ENGINE
from tests.support.programs import missing
from tests.support.rpc import DEADLINE
from tests.terminals.helpers import lines, run, shell

FAULTY = """
import os, signal, sys
from orca_daemon.screen import Screen

def feed(self, data, feed=Screen.feed):
    if b"POISON" in data and self.engine == "compiled":
        os.kill(os.getpid(), signal.SIGKILL)
    feed(self, data)

Screen.feed = feed
import orca_cli
sys.exit(orca_cli.main())
"""
LAUNCHER = (sys.executable, "-c", FAULTY)


async def test_output_that_crashes_the_engine_does_not_crash_every_start(new_daemon):
    if DEFAULT_ENGINE != "compiled":
        missing("The compiled engine")
    daemon = new_daemon().start(launcher=LAUNCHER)
    rpc = await daemon.connect()
    other, poisoned = await shell(rpc), await shell(rpc)
    (await rpc.start("terminal.send", terminal=poisoned, text="echo POI''SON\r")).cancel()
    assert daemon.process.wait(DEADLINE) == -signal.SIGKILL
    again = subprocess.run([*LAUNCHER, "serve", "--port", "0"], env=daemon.env, timeout=DEADLINE)
    assert again.returncode == -signal.SIGKILL

    rpc = await daemon.start(launcher=LAUNCHER).connect()
    warnings = json.dumps((await rpc.call("status.get"))["warnings"])
    assert (poisoned in warnings, other in warnings) == (True, False)
    assert "POISON" in await lines(rpc, poisoned)
    await rpc.wait(poisoned, "text", pattern="^POISON", since=0)

    daemon.stop()
    rpc = await daemon.start(launcher=LAUNCHER).connect()
    assert (await rpc.call("status.get"))["warnings"] == []
    assert (await run(rpc, other, "echo well"))["output"] == "well\n"
    await daemon.disconnect()
