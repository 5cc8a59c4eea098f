"""Learning of the exit of a process that is not our child."""

import os
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

if sys.platform == "linux":

    def watch_exit(pid: int) -> int:
        """Return a descriptor that becomes readable when the process ends. It needs Linux 5.3."""
        if not hasattr(os, "pidfd_open"):
            raise OSError("this Python has no pidfd_open")
        return os.pidfd_open(pid)

else:
    import contextlib
    import select

    def watch_exit(pid: int) -> int:
        with contextlib.closing(select.kqueue()) as queue:
            event = select.kevent(pid, select.KQ_FILTER_PROC, select.KQ_EV_ADD, select.KQ_NOTE_EXIT)
            queue.control([event], 0)
            return os.dup(queue.fileno())
