"""Make the unmodified pywinpty wheel run on Wine. Every Windows Python of the tests loads this at start.

Two things differ from Windows, and both are mended in the import table of pywinpty's extension:
the ConPTY that the wheel bundles needs a real console driver, so Wine's own takes its place;
and Wine does not connect a new process's standard handles to its pseudoconsole.
"""

import _winapi
import ctypes
import itertools
from ctypes import wintypes

from winpty import _winpty

kernel32 = ctypes.WinDLL("kernel32")
STARTF_USESTDHANDLES = 0x100
PAGE_READWRITE = 4
# A handle to these devices means the console of whichever process uses it.
STANDARD_DEVICES = {
    _winapi.STD_INPUT_HANDLE: r"\\?\GLOBALROOT\Device\ConDrv\Input",
    _winapi.STD_OUTPUT_HANDLE: r"\\?\GLOBALROOT\Device\ConDrv\Output",
    _winapi.STD_ERROR_HANDLE: r"\\?\GLOBALROOT\Device\ConDrv\Output",
}
# Offsets in 64-bit structures.
STARTUPINFO_FLAGS = 60
DOS_HEADER_PE_OFFSET = 60
PE_HEADER_IMPORT_DIRECTORY = 144


class ImportDescriptor(ctypes.Structure):
    _fields_ = [(name, wintypes.DWORD) for name in ("names", "time", "forwarder", "library", "addresses")]


def import_slots(base):
    """Yield (function name, its slot in the import table) for the module loaded at `base`."""
    header = base + wintypes.DWORD.from_address(base + DOS_HEADER_PE_OFFSET).value
    directory = base + wintypes.DWORD.from_address(header + PE_HEADER_IMPORT_DIRECTORY).value
    for library in itertools.takewhile(lambda entry: entry.library, array_at(directory, ImportDescriptor)):
        names = itertools.takewhile(lambda entry: entry.value, array_at(base + library.names, ctypes.c_int64))
        for name, slot in zip(names, array_at(base + library.addresses, ctypes.c_void_p), strict=False):
            if name.value > 0:  # else it is imported by number
                yield ctypes.string_at(base + name.value + 2).decode(), slot


def array_at(address, kind):
    return map(kind.from_address, itertools.count(address, ctypes.sizeof(kind)))


@ctypes.WINFUNCTYPE(wintypes.BOOL, *[ctypes.c_void_p] * 10)
def create_process(*arguments):
    """Wine copies our standard handles to the child, so for this call ours name the child's console."""
    wintypes.DWORD.from_address(arguments[8] + STARTUPINFO_FLAGS).value &= ~STARTF_USESTDHANDLES
    ours = {number: _winapi.GetStdHandle(number) for number in STANDARD_DEVICES}
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    for number, device in STANDARD_DEVICES.items():
        handle = _winapi.CreateFile(device, access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
        kernel32.SetStdHandle(number, wintypes.HANDLE(handle))
    created = kernel32.CreateProcessW(*map(ctypes.c_void_p, arguments))
    error = kernel32.GetLastError()
    for number, handle in ours.items():
        _winapi.CloseHandle(_winapi.GetStdHandle(number))
        kernel32.SetStdHandle(number, wintypes.HANDLE(handle))
    kernel32.SetLastError(error)
    return created


@ctypes.WINFUNCTYPE(ctypes.c_long)
def succeed():
    return 0


REPLACEMENTS = {
    "CreateProcessW": create_process,
    "ConptyCreatePseudoConsole": kernel32.CreatePseudoConsole,
    "ConptyResizePseudoConsole": kernel32.ResizePseudoConsole,
    "ConptyClosePseudoConsole": kernel32.ClosePseudoConsole,
    "ConptyShowHidePseudoConsole": succeed,
}

for name, slot in import_slots(ctypes.WinDLL(_winpty.__file__)._handle):
    if name in REPLACEMENTS:
        before = wintypes.DWORD()
        kernel32.VirtualProtect(ctypes.byref(slot), ctypes.sizeof(slot), PAGE_READWRITE, ctypes.byref(before))
        slot.value = ctypes.cast(REPLACEMENTS[name], ctypes.c_void_p).value
