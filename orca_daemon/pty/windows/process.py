"""Windows processes, each held by a handle so that its pid cannot come to mean another."""

import sys

if sys.platform != "win32":
    raise ImportError("Windows only")

import _winapi
import contextlib
import ctypes
import os
import weakref
from collections.abc import Iterable
from ctypes import wintypes

from orca_daemon.pty.windows.foreground import Member

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_ntdll = ctypes.WinDLL("ntdll")

# Terminate, join a job, suspend, query and wait.
_ACCESS = 0x0001 | 0x0100 | 0x0800 | 0x1000 | 0x100000
_BASIC_INFORMATION = 0
_IMAGE_INFORMATION = 37
_GUI_SUBSYSTEM = 2
_MAX_PATH = 32767
_SNAPSHOT_PROCESSES = 2


class _BasicInformation(ctypes.Structure):
    _fields_ = (("unused", ctypes.c_size_t * 5), ("parent", ctypes.c_size_t))


class _ImageInformation(ctypes.Structure):
    _fields_ = (("before", ctypes.c_size_t * 4), ("subsystem", wintypes.ULONG), ("after", wintypes.ULONG * 7))


class _SnapshotEntry(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("usage", wintypes.DWORD),
        ("pid", wintypes.DWORD),
        ("heap", ctypes.c_size_t),
        ("module_and_threads", wintypes.DWORD * 2),
        ("parent", wintypes.DWORD),
        ("priority_and_flags", wintypes.DWORD * 2),
        ("name", wintypes.WCHAR * wintypes.MAX_PATH),
    )


def checked(result: int) -> int:
    """Raise the last error of a `kernel32` call that returned zero."""
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Process:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._handle = _winapi.OpenProcess(_ACCESS, False, pid)
        self.handle = wintypes.HANDLE(self._handle)
        # Closed with the last reference, and so never under a thread that still waits on it.
        weakref.finalize(self, _winapi.CloseHandle, self._handle).atexit = False

    def wait(self, seconds: float | None = None) -> int | None:
        """Return the exit code, or None if the process still runs after `seconds`."""
        limit = _winapi.INFINITE if seconds is None else round(seconds * 1000)
        if _winapi.WaitForSingleObject(self._handle, limit) == _winapi.WAIT_TIMEOUT:
            return None
        return _winapi.GetExitCodeProcess(self._handle)

    # These three fail only for a process that has ended, which is no concern of their callers.

    def terminate(self, code: int) -> None:
        kernel32.TerminateProcess(self.handle, code)

    def suspend(self) -> None:
        _ntdll.NtSuspendProcess(self.handle)

    def resume(self) -> None:
        _ntdll.NtResumeProcess(self.handle)

    def describe(self) -> Member:
        """Not psutil, which lists every process of the machine to find one parent."""
        basic, image = _BasicInformation(), _ImageInformation()
        for kind, result in (_BASIC_INFORMATION, basic), (_IMAGE_INFORMATION, image):
            _ntdll.NtQueryInformationProcess(
                self.handle, kind, ctypes.byref(result), ctypes.sizeof(result), None
            )
        path = ctypes.create_unicode_buffer(_MAX_PATH)
        size = wintypes.DWORD(_MAX_PATH)
        checked(kernel32.QueryFullProcessImageNameW(self.handle, 0, path, ctypes.byref(size)))
        times = [ctypes.c_uint64() for _ in range(4)]
        checked(kernel32.GetProcessTimes(self.handle, *map(ctypes.byref, times)))
        name = os.path.basename(path.value).lower()
        return Member(self.pid, basic.parent, name, times[0].value, image.subsystem != _GUI_SUBSYSTEM)


def open_all(pids: Iterable[int]) -> list[Process]:
    found = []
    for pid in pids:
        with contextlib.suppress(OSError):  # it has just ended, or is elevated
            found.append(Process(pid))
    return found


def describe_all(processes: Iterable[Process]) -> list[Member]:
    found = []
    for process in processes:
        with contextlib.suppress(OSError):  # it has just ended
            found.append(process.describe())
    return found


def children() -> list[tuple[int, str]]:
    """The pid and lower-case file name of each process that names this one as its parent."""
    snapshot = kernel32.CreateToolhelp32Snapshot(_SNAPSHOT_PROCESSES, 0)
    entry = _SnapshotEntry(size=ctypes.sizeof(_SnapshotEntry))
    found = []
    step = kernel32.Process32FirstW
    while step(wintypes.HANDLE(snapshot), ctypes.byref(entry)):
        step = kernel32.Process32NextW
        if entry.parent == os.getpid():
            found.append((entry.pid, entry.name.lower()))
    _winapi.CloseHandle(snapshot)
    return found


def clock() -> int:
    """Now, on the clock of `Member.started`."""
    now = ctypes.c_uint64()
    kernel32.GetSystemTimeAsFileTime(ctypes.byref(now))
    return now.value
