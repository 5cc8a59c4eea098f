"""What a server costs in memory and disk writes, as Linux counts it. Memory is in KiB."""

import contextlib
import re
from pathlib import Path


def _counters(pid, file):
    text = Path(f"/proc/{pid}/{file}").read_text()
    return {name: int(value) for name, value in re.findall(r"(?m)^(\w+):\s+(\d+)", text)}


def memory(pid):
    """The totals by name, such as `Rss`, `Pss` and `Pss_Anon`."""
    return _counters(pid, "smaps_rollup")


def private_memory(*pids):
    """The processes' own memory, and every page of the shared memory files that they hold open.

    A ring's file can have pages that nobody maps, so this counts the files and not their mappings.
    """
    shared = {}
    for descriptor in (each for pid in pids for each in Path(f"/proc/{pid}/fd").iterdir()):
        with contextlib.suppress(FileNotFoundError):  # it was closed as we looked
            if "memfd:" in str(descriptor.readlink()):
                found = descriptor.stat()
                shared[found.st_ino] = found.st_blocks / 2
    return sum(memory(pid)["Pss_Anon"] for pid in pids) + sum(shared.values())


def reset_peak(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def peak(pid):
    """The highest RSS since `reset_peak`."""
    return _counters(pid, "status")["VmHWM"]


def disk_bytes(pid):
    """How much the process has caused to be written to a disk, in whole pages."""
    return _counters(pid, "io")["write_bytes"]
