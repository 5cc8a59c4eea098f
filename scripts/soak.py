"""The long form of the survival and leak tests. Run `python -m scripts.soak` from the repository's root."""

import argparse
import asyncio
import tempfile

from tests.support.daemon import Daemon
from tests.terminals.soak import SIGNALS, create_and_close, restart_under_load


async def soak(daemon, options):
    for name, how in SIGNALS.items():
        total, gaps = await restart_under_load(daemon, how, options.restarts, options.seed)
        print(f"{options.restarts} {name} restarts over {total:,} bytes: {len(gaps)} lost anything {gaps}")
    rpc = await daemon.connect()
    print("after 100 cycles:", await create_and_close(daemon, rpc, 100))
    print(f"after {options.cycles:,} more:", await create_and_close(daemon, rpc, options.cycles))
    await daemon.disconnect()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--restarts", type=int, default=50)
    parser.add_argument("--cycles", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        daemon = Daemon(root).start()
        try:
            asyncio.run(soak(daemon, options))
        finally:
            daemon.close()


if __name__ == "__main__":
    main()
