"""Restarts under load, and create-and-close cycles. Tests run these briefly, scripts/soak.py at length."""

import asyncio
import random
import re
import signal
from itertools import pairwise
from typing import NamedTuple

import psutil

from tests.terminals.helpers import Stream, enter, lines, program, show

COUNTER = """
    print("READY")
    input()
    number = 0
    while True:
        os.write(1, b"".join(b"\\x1b[1m%09d\\x1b[m\\n" % n for n in range(number, number + 40)))
        number += 40
        time.sleep(0.001)
"""
LINE = len(b"\x1b[1m000000000\x1b[m\r\n")


class Losses(NamedTuple):
    total_bytes: int
    gaps: list  # bytes missing at each break in the numbering


async def restart_under_load(daemon, how, rounds, seed):
    """Follow numbered output across restarts, checking that no offset ever changes its byte."""
    chance, rpc = random.Random(seed), await daemon.connect()
    handle = await program(rpc, COUNTER)
    pid = (await show(rpc, handle))["pid"]
    stream = await Stream.open(rpc, handle, offset=0, encoding="binary", lossless=True)
    await enter(rpc, handle, "")
    await stream.until(b"000000100")
    seen = bytearray()
    for _ in range(rounds):
        start = stream.offset - len(stream.data)
        await asyncio.sleep(chance.uniform(0.05, 0.4))  # the random moment
        await asyncio.to_thread(daemon.stop, how)
        await stream.until("closed")
        assert stream.count("terminal.reset") == 0
        assert stream.data.startswith(seen[start:]) or seen[start:].startswith(stream.data)
        seen[start : start + len(stream.data)] = stream.data
        await asyncio.to_thread(daemon.resume)
        rpc = await daemon.connect()
        overlap = max(0, len(seen) - 20_000)
        stream = await Stream.open(
            rpc, handle, offset=overlap, epoch=stream.epoch, encoding="binary", lossless=True
        )
    terminal = await show(rpc, handle)
    assert (terminal["status"], terminal["pid"]) == ("running", pid)

    found = [(int(m[1]), m.start()) for m in re.finditer(rb"\x1b\[1m(\d{9})\x1b\[m\r\n", seen)]
    # A loss can splice two lines into one that looks whole, so judge by the bytes between sound lines.
    shifts = [number * LINE - at for number, at in found]
    sound = [a for a, b in pairwise(shifts) if a == b]
    gaps = [b - a for a, b in pairwise(sound) if a != b]
    assert all(gap > 0 for gap in gaps), "bytes were repeated"
    await rpc.call("terminal.signal", terminal=handle, signal="SIGKILL")
    await rpc.wait(handle, "exit")
    last = [int(line) for line in (await lines(rpc, handle))[-21:-1]]
    assert gaps or last == list(range(last[0], last[0] + 20))
    await daemon.disconnect()
    return Losses(len(seen), gaps)


class Usage(NamedTuple):
    rss: int
    daemon_descriptors: int
    keeper_descriptors: int
    keeper_children: int


async def create_and_close(daemon, rpc, cycles):
    """Return what the daemon and the keeper hold afterwards."""
    for number in range(cycles):
        handle = await rpc.create(command="sleep 600 &" if number % 2 else None)
        await Stream.open(rpc, handle)
        if number % 4 < 2:
            await rpc.wait(handle, "prompt")
        await rpc.call("terminal.close", terminal=handle)
    await rpc.call("terminal.close", terminal=await rpc.create())
    await rpc.call("terminal.list")
    process, keeper = psutil.Process(daemon.process.pid), daemon.keeper()
    return Usage(process.memory_info().rss, process.num_fds(), keeper.num_fds(), len(keeper.children()))


SIGNALS = {"graceful": signal.SIGTERM, "kill": signal.SIGKILL}
