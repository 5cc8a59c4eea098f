"""Noticing that files have been deleted from a folder, on Linux (inotify) and macOS (kqueue).

Not a library: those that exist need a thread or a compiled wheel, and the keeper must stay tiny.
"""

import contextlib
import os
import sys
import time

if sys.platform == "win32":
    raise ImportError("POSIX only")

_SETTLE_STEPS, _STEP_SECONDS = 10, 0.01


def let_deletion_finish(folder: str) -> None:
    """Block for a moment: a file that came back at once would make `rm -r` of its folder fail."""
    for _ in range(_SETTLE_STEPS):
        if os.path.isdir(folder):
            time.sleep(_STEP_SECONDS)


if sys.platform == "linux":
    import ctypes

    _libc = ctypes.CDLL(None, use_errno=True)
    # IN_CLOSE_WRITE, IN_MOVED_FROM, IN_MOVED_TO, IN_CREATE, IN_DELETE and IN_MOVE_SELF
    _EVENTS = 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x800

    def _checked(result: int) -> int:
        if result < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return result

    class FolderWatch:
        """Becomes readable when a folder gains, loses or overwrites a file, or is itself renamed."""

        def __init__(self) -> None:
            self._descriptor = _checked(_libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))

        def fileno(self) -> int:
            return self._descriptor

        def follow(self, folder: str) -> None:
            """Watch the folder that has this path now. Call it again when that may have changed."""
            _checked(_libc.inotify_add_watch(self._descriptor, os.fsencode(folder), _EVENTS))

        def clear(self) -> None:
            with contextlib.suppress(BlockingIOError):
                os.read(self._descriptor, 1 << 16)

        def close(self) -> None:
            os.close(self._descriptor)

else:
    import select

    class FolderWatch:
        def __init__(self) -> None:
            self._queue = select.kqueue()
            self._folders: dict[str, int] = {}

        def fileno(self) -> int:
            return self._queue.fileno()

        def follow(self, folder: str) -> None:
            descriptor = os.open(folder, os.O_RDONLY)
            notes = select.KQ_NOTE_WRITE | select.KQ_NOTE_DELETE | select.KQ_NOTE_RENAME
            flags = select.KQ_EV_ADD | select.KQ_EV_CLEAR
            earlier, self._folders[folder] = self._folders.get(folder), descriptor
            if earlier is not None:
                os.close(earlier)
            self._queue.control([select.kevent(descriptor, select.KQ_FILTER_VNODE, flags, notes)], 0)

        def clear(self) -> None:
            self._queue.control(None, len(self._folders), 0)

        def close(self) -> None:
            self._queue.close()
            while self._folders:
                os.close(self._folders.popitem()[1])
