import asyncio
import json
import os

import pytest

from tests.support.rpc import DEADLINE


class Inbox:
    """The events that `notify.command` has been given, which it copies to a named pipe."""

    def __init__(self, path):
        os.mkfifo(path)
        self.command = ["sh", "-c", 'cat > "$0"', str(path)]
        self._reader = asyncio.StreamReader()
        self._pipe = open(path, "r+b", buffering=0)  # noqa: SIM115

    async def open(self):
        protocol = asyncio.StreamReaderProtocol(self._reader)
        self.transport, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, self._pipe)

    async def next(self):
        return json.loads(await asyncio.wait_for(self._reader.readline(), DEADLINE))


@pytest.fixture
async def inbox(tmp_path):
    inbox = Inbox(tmp_path / "events")
    await inbox.open()
    yield inbox
    inbox.transport.close()


@pytest.fixture
def program():
    """Start a program that only reads, so that reports are all that changes its state."""

    async def start(rpc, title="job"):
        handle = await rpc.create(title=title, argv=["sh", "-c", "echo up$((1+1)); exec cat"])
        await rpc.wait(handle, "text", pattern="^up2", since=0)
        return handle

    return start
