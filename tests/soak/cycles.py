"""Creating and closing terminals over and over, to see what is left behind."""

from typing import NamedTuple

import psutil

from tests.terminals.helpers import Stream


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
    process, keeper = psutil.Process(daemon.ready["pid"]), daemon.keeper()
    return Usage(process.memory_info().rss, process.num_fds(), keeper.num_fds(), len(keeper.children()))
