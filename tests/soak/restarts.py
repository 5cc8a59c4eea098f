"""Restarts at random moments, while a log and a full-screen program print as fast as they can.

After each restart, for both: the program lives, no offset has changed its byte, the stream is what the
program printed less at most one read for each kill, and the screen is what that stream draws.
"""

import asyncio
import dataclasses
import os.path
import random
import signal
import sys
import time

from orca_daemon.screen import Screen
from tests.soak import printer
from tests.terminals.helpers import Stream, show

LOSS_PER_KILL = 4096  # docs/operations.md promises this
# The smallest ring, so that it wraps and is checkpointed every few rounds.
CONFIG = "[limits]\nringBytes = 1048576\nscrollbackLines = 200\n"

_COLS, _ROWS, _SCROLLBACK = 80, 24, 200
# Records in a round, before the restart. A graceful stop takes a while, so its flood nearly fills the ring.
_FLOOD = {signal.SIGKILL: 2400, signal.SIGTERM: 15_000}
_STOP_WITHIN = 1200  # the stop is asked for at one of this many first records
_TAIL = 10  # records after the restart
_PROBE_BYTES = 150  # holds a whole record, so it occurs only once
_KILL_A_START_EVERY = 10


@dataclasses.dataclass
class Tally:
    stops: int = 0
    mid_flood: int = 0  # how many stops came before the subscriber had all of the flood
    received_bytes: int = 0
    gaps: list = dataclasses.field(default_factory=list)  # the size of each


def gaps(printed, received):
    """Return the size of each stretch of `printed` that `received` lacks. Any other difference fails."""
    found = []
    while printed != received:
        same = len(os.path.commonprefix([printed, received]))  # noqa: RUF071
        printed, received = printed[same:], received[same:]
        gap = printed.find(received[:_PROBE_BYTES]) if received else len(printed)
        assert gap > 0, f"bytes were added or repeated: {received[:80]} in place of {printed[:80]}"
        found.append(gap)
        printed = printed[gap:]
    return found


class Printer:
    """One terminal that runs `printer`, and what it should hold."""

    def __init__(self, style, flood):
        self._style = style
        self._flood = flood
        self._screen = Screen(_COLS, _ROWS, _SCROLLBACK)  # never restarted
        self._first = 0  # the number of this round's first record
        self._offset = 0  # where this round's output starts

    async def create(self, rpc):
        argv = [sys.executable, "-I", printer.__file__, self._style]
        self.handle = await rpc.create(argv=argv, exitWithCommand=True, cols=_COLS, rows=_ROWS)
        self._pid = (await show(rpc, self.handle))["pid"]
        self._stream = await Stream.open(rpc, self.handle, offset=0, encoding="binary", lossless=True)
        await self._stream.until(b"\r\nREADY")
        self._end_round()

    async def start_flood(self, rpc):
        await rpc.call("terminal.send", terminal=self.handle, text=f"{self._first} {self._flood}\n")

    async def until_record(self, index):
        await self._stream.until(printer.records(self._style, self._first + index, 1))

    async def until_disconnected(self):
        """Say whether the flood was still going."""
        await self._stream.until("closed")
        return printer.records(self._style, self._first + self._flood - 1, 1) not in self._stream.data

    async def check_round(self, rpc):
        """Read the round again from the new daemon, and return its length and its gaps."""
        before = self._stream
        await rpc.call("terminal.send", terminal=self.handle, text=f"{self._first + self._flood} {_TAIL}\n")
        self._stream = await Stream.open(
            rpc, self.handle, offset=self._offset, epoch=before.epoch, encoding="binary", lossless=True
        )
        await self.until_record(self._flood + _TAIL - 1)
        received = bytes(self._stream.data)
        assert self._stream.count("terminal.reset") == 0
        assert received.startswith(before.data), "an offset has changed its byte"
        missing = gaps(printer.records(self._style, self._first, self._flood + _TAIL), received)
        self._first += self._flood + _TAIL
        self._end_round()

        snapshot = await rpc.call("terminal.snapshot", terminal=self.handle)
        assert (snapshot["offset"], snapshot["ansi"]) == (self._offset, self._screen.snapshot(None))
        terminal = await show(rpc, self.handle)
        assert (terminal["status"], terminal["pid"]) == ("running", self._pid)
        return len(received), missing

    def _end_round(self):
        self._screen.feed(bytes(self._stream.data))
        self._stream.data.clear()
        self._offset = self._stream.offset


async def restart_under_load(daemon, how, stops, seed):
    """Stop a `ForkedDaemon` that often with the signal `how`, and return the `Tally`."""
    chance, tally, rpc = random.Random(seed), Tally(), await daemon.connect()
    printers = [Printer(style, _FLOOD[how]) for style in printer.STYLES]
    for each in printers:
        await each.create(rpc)
    start_seconds = 0.0
    while tally.stops < stops:
        # A kill drops queued input, so both programs must have had theirs.
        await asyncio.gather(*(each.start_flood(rpc) for each in printers))
        await asyncio.gather(*(each.until_record(0) for each in printers))
        await chance.choice(printers).until_record(chance.randrange(_STOP_WITHIN))
        time.sleep(chance.uniform(0, 0.001))  # or the stop would always follow a write to us
        await asyncio.to_thread(daemon.stop, how)
        tally.mid_flood += any([await each.until_disconnected() for each in printers])
        kills = int(how == signal.SIGKILL)
        tally.stops += 1
        if kills and tally.stops % _KILL_A_START_EVERY == 2 and tally.stops < stops:
            daemon.launch()
            time.sleep(chance.uniform(0, start_seconds))
            daemon.stop(how)
            kills, tally.stops = 2, tally.stops + 1
            # It may have died while restoring, which selects the Python engine until a graceful restart.
            daemon.resume().stop()

        began = time.monotonic()
        daemon.resume()
        start_seconds = time.monotonic() - began
        await daemon.disconnect()
        rpc = await daemon.connect()
        for length, missing in await asyncio.gather(*(each.check_round(rpc) for each in printers)):
            assert len(missing) <= kills and sum(missing) <= kills * LOSS_PER_KILL, (tally.stops, missing)
            tally.received_bytes += length
            tally.gaps += missing
    assert (await rpc.call("status.get"))["warnings"] == []
    for each in printers:
        await rpc.call("terminal.close", terminal=each.handle)
    await daemon.disconnect()
    return tally
