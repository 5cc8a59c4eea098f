"""The warnings of `status.get` about what would not survive a restart or a reboot."""

import sys
from collections.abc import Iterator, Sequence

from orca_daemon.state.settings import Limits
from orca_daemon.terminals.storage.memory import Memory
from orca_daemon.terminals.storage.saver import Saver

_SCREEN_ALLOWANCE = 16 * 2**20  # for the checkpoints and small values in shared memory


def warnings(terminals: Sequence[tuple[str, Memory, Saver]], limits: Limits | None) -> Iterator[str]:
    """`limits` is None where terminals have no shared memory."""
    if failure := next((saver.failure for _, _, saver in terminals if saver.failure), None):
        yield f"Terminals keep working, but would not be readable after a reboot. {failure}"
    failed = [(handle, memory) for handle, memory, _ in terminals if memory.failures]
    if failed:
        others = f" The same goes for {len(failed) - 1} more." if len(failed) > 1 else ""
        yield restart_warning(*failed[0]) + others
    if limits and sys.platform != "win32":
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
        needed = limits.ring_bytes + limits.input_bytes + _SCREEN_ALLOWANCE
        if 0 <= allowed < needed:
            yield (
                f"The limit on a file's size (`ulimit -f`) is {allowed:,} bytes, and a terminal may need "
                f"{needed:,} to survive a restart whole. Raise it, and start the daemon again."
            )


def restart_warning(handle: str, memory: Memory) -> str:
    what, why = next(iter(dict(memory.failures).items()))
    return f"The {what} of {handle} would not survive a restart of the daemon: {why}."
