import asyncio
import contextlib
import sys
import textwrap

import psutil

from tests.support.rpc import DEADLINE


async def program(rpc, source, **params):
    """Run Python source as a terminal's program, and wait until it prints READY."""
    # Python's own handler would miss a Ctrl-C that comes just before a sleep or a read.
    prelude = "import os, select, signal, sys, time, tty; signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
    argv = [sys.executable, "-u", "-c", prelude + textwrap.dedent(source)]
    handle = await rpc.create(argv=argv, **{"exitWithCommand": True, **params})
    await rpc.wait(handle, "text", pattern="^READY", since=0)
    return handle


async def shell(rpc, **params):
    """Create a terminal, and wait for its prompt."""
    handle = await rpc.create(**params)
    await rpc.wait(handle, "prompt")
    return handle


async def enter(rpc, handle, text):
    """Type a line, and return the offset before it."""
    return (await rpc.call("terminal.send", terminal=handle, text=text, enter=True))["offset"]


async def run(rpc, handle, command, **params):
    return await rpc.call("terminal.run", terminal=handle, command=command, **params)


async def show(rpc, handle):
    return (await rpc.call("terminal.show", terminal=handle))["terminal"]


async def lines(rpc, handle):
    return (await rpc.call("terminal.read", terminal=handle))["lines"]


async def changed(rpc, handle, **wanted):
    """Take `terminal.changed` events until the terminal has those values."""
    while True:
        _, event = await rpc.notification()
        state = {**event["terminal"], "kind": event["kind"]}
        if state["handle"] == handle and wanted.items() <= state.items():
            return state


async def eventually(condition):
    """For what has no event: files, and processes that are not our children."""
    async with asyncio.timeout(DEADLINE):
        while not condition():
            await asyncio.sleep(0.02)


def gone(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(pid)
        return False
    return True


class Stream:
    """Follows a subscription, and insists on no gap and no overlap."""

    def __init__(self, rpc, result):
        self.rpc = rpc
        self.id, self.offset, self.epoch = result["subscription"], result["offset"], result["epoch"]
        self.data = bytearray()
        self.notes = []

    @classmethod
    async def open(cls, rpc, handle, **params):
        return cls(rpc, await rpc.call("terminal.subscribe", terminal=handle, **params))

    async def step(self):
        method, params = await self.rpc.notification(self.id)
        if method == "terminal.output":
            assert params["offset"] == self.offset
            self.offset += len(params["data"])
            self.data += params["data"]
        else:
            self.notes.append((method, params))
            if method == "terminal.reset":
                self.offset = params["offset"]
            elif method == "terminal.resized":
                assert params["offset"] == self.offset
        return method, params

    async def until(self, wanted):
        """Read on until those bytes have come, or a notification of that name."""
        searched = 0
        while isinstance(wanted, str) or wanted not in self.data[searched:]:
            searched = max(0, len(self.data) - len(wanted))
            method, params = await self.step()
            if method == wanted:
                return params
            assert method not in ("terminal.exited", "terminal.ended", "closed"), (method, self.data[-300:])
        return None

    def count(self, method):
        return sum(name == method for name, _ in self.notes)
