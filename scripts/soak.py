"""The long form of the survival and leak tests. Run `python -m scripts.soak` from the repository's root."""

import argparse
import asyncio
import signal
import tempfile
import time

from tests.soak.cycles import create_and_close
from tests.soak.restarts import CONFIG, restart_under_load
from tests.support.forked_daemon import ForkedDaemon


async def soak(daemon, options):
    for how, count in ((signal.SIGTERM, options.restarts), (signal.SIGKILL, options.kills)):
        began = time.monotonic()
        tally = await restart_under_load(daemon, how, count, options.seed)
        print(
            f"{tally.stops:,} times {how.name} in {time.monotonic() - began:.0f} s,",
            f"{tally.mid_flood:,} in mid-flood, over {tally.received_bytes:,} bytes:",
            f"{len(tally.gaps)} gaps, the largest {max(tally.gaps, default=0):,} bytes",
            flush=True,
        )
    if options.cycles:
        rpc = await daemon.connect()
        print("after 100 cycles:", await create_and_close(daemon, rpc, 100))
        print(f"after {options.cycles:,} more:", await create_and_close(daemon, rpc, options.cycles))
        await daemon.disconnect()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--restarts", type=int, default=50, help="graceful restarts")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--cycles", type=int, default=1000, help="terminals to create and close")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        daemon = ForkedDaemon(root)
        daemon.configure(CONFIG)
        daemon.start()
        try:
            asyncio.run(soak(daemon, options))
        finally:
            daemon.close()


if __name__ == "__main__":
    main()
