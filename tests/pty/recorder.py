"""The listener of the conformance suite. It also holds the back end to the order of its calls."""

import asyncio
import re

from orca_daemon.pty.interface import MAX_READ

DEADLINE = 60
# ConPTY repaints rather than relays, so the text is compared without its escape sequences.
SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07")
DEVICE_QUERIES = {b"\x1b[c": b"\x1b[?62c", b"\x1b[6n": b"\x1b[1;1R"}


class Recorder:
    def __init__(self, pty, paused):
        self.pty = pty
        self.output = bytearray()
        self.faults = []
        self.status = None
        self._batch_open = False
        self._changed = asyncio.Event()
        pty.start(self)
        pty.set_paused(paused)

    def on_output(self, data):
        if self.status or not 0 < len(data) <= MAX_READ:
            self.faults.append(f"{len(data)} bytes of output, with the status {self.status}")
        self.output += data
        self._batch_open = True
        for query, answer in DEVICE_QUERIES.items():
            if query in data:  # Microsoft's ConPTY waits for these at its start
                self.pty.write(answer)

    def on_batch_end(self):
        self._batch_open = False
        self._changed.set()

    def on_exit(self, status):
        if self.status or self._batch_open:
            self.faults.append("an exit after an exit, or within a batch")
        self.status = status
        self._changed.set()

    @property
    def text(self):
        return SEQUENCE.sub("", self.output.decode(errors="replace"))

    async def _until(self, condition):
        try:
            async with asyncio.timeout(DEADLINE):
                while not (result := condition()) and not self.status:
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            pass
        assert result, (self.status, self.text[-2000:])
        assert not self.faults
        return result

    async def shows(self, name):
        """Wait for the program's `say(name, value)`, and return the value as text."""
        return (await self._until(lambda: re.search(f"<{name}:(.*?)>", self.text)))[1]

    async def exit(self):
        return await self._until(lambda: self.status)

    async def send(self, data):
        data = memoryview(data)
        while data := data[self.pty.write(data) :]:
            writable = asyncio.Event()
            self.pty.when_writable(writable.set)
            await asyncio.wait_for(writable.wait(), DEADLINE)


async def eventually(condition):
    """For what gives no event: another process's files, or its end."""
    async with asyncio.timeout(DEADLINE):
        while not (result := condition()):
            await asyncio.sleep(0.05)
    return result
