"""Creating and closing terminals over and over, to see what is left behind."""

from typing import NamedTuple

import psutil

from tests.terminals.helpers import Stream, shell


class Usage(NamedTuple):
    rss: int
    daemon_descriptors: int
    keeper_descriptors: int  # with one terminal
    keeper_children: int


async def create_and_close(daemon, rpc, cycles):
    """Return what the daemon and the keeper hold afterwards."""
    for number in range(cycles):
        handle = await rpc.create(command="sleep 600 &" if number % 2 else None)
        await Stream.open(rpc, handle)
        if number % 4 < 2:
            await rpc.wait(handle, "prompt")
        await rpc.call("terminal.close", terminal=handle)
    # A close does not wait for the keeper to let go, but the next create does.
    last = await shell(rpc)
    process, keeper = psutil.Process(daemon.ready["pid"]), daemon.keeper()
    keeper_descriptors = keeper.num_fds()
    await rpc.call("terminal.close", terminal=last)
    await rpc.call("terminal.list")
    return Usage(process.memory_info().rss, process.num_fds(), keeper_descriptors, len(keeper.children()))
