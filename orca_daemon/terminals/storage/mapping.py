"""Mapping a file into memory without waiting for the disk.

Not `mmap.mmap(descriptor, ...)`: on macOS that first has the drive flush its whole cache (F_FULLFSYNC), which
would hold up the event loop at every create and restore. It also keeps a second descriptor open.
"""

import ctypes
import mmap
import os
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

_MAP_FIXED = 0x10  # on Linux and macOS
_mmap = ctypes.CDLL(None, use_errno=True).mmap
_mmap.restype = ctypes.c_void_p
_mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long)


def map_file(descriptor: int, length: int) -> mmap.mmap:
    """Map the file's first `length` bytes, shared with every other process that maps it."""
    if os.fstat(descriptor).st_size < length:  # to touch a page past the end would kill the process
        raise ValueError("the file is shorter than its mapping")
    # The file takes the place of a blank mapping, whose object then reads, writes and unmaps it.
    memory = mmap.mmap(-1, length, mmap.MAP_PRIVATE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED | _MAP_FIXED
    if _mmap(address, length, access, flags, descriptor, 0) != address:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))
    return memory
