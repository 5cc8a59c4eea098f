"""A Job Object: every process that a member starts is a member, whatever becomes of its parent."""

import sys

if sys.platform != "win32":
    raise ImportError("Windows only")

import _winapi
import ctypes
import weakref
from ctypes import wintypes

from orca_daemon.pty.windows.process import Process, checked, kernel32

_PROCESS_ID_LIST = 3
_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000
MAX_LISTED = 4096  # processes of one job; `terminate` reaches any number

kernel32.CreateJobObjectW.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    _fields_ = (("before", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("after", ctypes.c_int64 * 15))


class _ProcessIds(ctypes.Structure):
    _fields_ = (("total", wintypes.DWORD), ("listed", wintypes.DWORD), ("pids", ctypes.c_size_t * MAX_LISTED))


class Job:
    """Windows ends the members when the handle closes, as it does however the daemon dies."""

    def __init__(self, first: Process) -> None:
        handle = checked(kernel32.CreateJobObjectW(None, None))
        self._handle = wintypes.HANDLE(handle)
        weakref.finalize(self, _winapi.CloseHandle, handle).atexit = False
        # Breaking away is not allowed, because Git Bash would do it for every program that it runs.
        limits = _Limits(flags=_KILL_ON_CLOSE)
        size = ctypes.sizeof(limits)
        checked(kernel32.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), size))
        # A Store app is in a job already, and can join only an empty one, so the rest must descend from it.
        checked(kernel32.AssignProcessToJobObject(self._handle, first.handle) or first.wait(0) is not None)

    def pids(self) -> list[int]:
        ids = _ProcessIds()
        size = ctypes.sizeof(ids)
        kernel32.QueryInformationJobObject(self._handle, _PROCESS_ID_LIST, ctypes.byref(ids), size, None)
        return list(ids.pids[: ids.listed])

    def terminate(self, code: int) -> None:
        kernel32.TerminateJobObject(self._handle, code)
