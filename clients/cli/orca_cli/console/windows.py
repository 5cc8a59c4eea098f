"""A Windows console's modes, keys and resizes."""

import codecs
import contextlib
import sys
from collections.abc import Callable, Iterator

assert sys.platform == "win32"

import ctypes  # noqa: E402
import msvcrt  # noqa: E402
from ctypes import wintypes  # noqa: E402

_WINDOW_INPUT, _VIRTUAL_TERMINAL_INPUT = 0x8, 0x200
_PROCESSED_OUTPUT, _VIRTUAL_TERMINAL_PROCESSING, _NO_AUTO_RETURN = 0x1, 0x4, 0x8
_KEY_EVENT, _SIZE_EVENT = 1, 4
_ALT = 0x12

_kernel32 = ctypes.WinDLL("kernel32")
_utf16 = codecs.getincrementaldecoder("utf-16-le")("replace")  # an emoji is two events
_resize_listeners: list[Callable[[], object]] = []


class _InputRecord(ctypes.Structure):
    """INPUT_RECORD, with its union laid out as a key event."""

    _fields_ = (
        ("kind", wintypes.WORD),
        ("down", wintypes.BOOL),
        ("repeats", wintypes.WORD),
        ("virtual_key", wintypes.WORD),
        ("scan_code", wintypes.WORD),
        ("unit", wintypes.WORD),
        ("modifiers", wintypes.DWORD),
    )


def _handle(descriptor: int) -> wintypes.HANDLE:
    return wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))


@contextlib.contextmanager
def _mode(descriptor: int, change: Callable[[int], int]) -> Iterator[None]:
    saved = wintypes.DWORD()
    _kernel32.GetConsoleMode(_handle(descriptor), ctypes.byref(saved))
    try:
        _kernel32.SetConsoleMode(_handle(descriptor), change(saved.value))
        yield
    finally:
        _kernel32.SetConsoleMode(_handle(descriptor), saved)


def escapes_enabled() -> contextlib.AbstractContextManager[None]:
    return _mode(1, lambda mode: mode | _PROCESSED_OUTPUT | _VIRTUAL_TERMINAL_PROCESSING)


@contextlib.contextmanager
def raw_mode() -> Iterator[None]:
    with _mode(0, lambda _: _WINDOW_INPUT | _VIRTUAL_TERMINAL_INPUT), _mode(1, lambda m: m | _NO_AUTO_RETURN):
        yield


def read_keys() -> bytes:
    """Block for input; b"" when the console is gone. Resizes arrive in the same queue."""
    records, count = (_InputRecord * 1024)(), wintypes.DWORD()
    while _kernel32.ReadConsoleInputW(_handle(0), records, len(records), ctypes.byref(count)):
        units = b""
        for record in records[: count.value]:
            if record.kind == _SIZE_EVENT:
                for listener in _resize_listeners:
                    listener()
            # A character entered by its Alt code comes as Alt is released.
            elif record.kind == _KEY_EVENT and record.unit and (record.down or record.virtual_key == _ALT):
                units += record.unit.to_bytes(2, "little") * max(record.repeats, 1)
        if text := _utf16.decode(units):
            return text.encode()
    return b""


@contextlib.contextmanager
def resizes(on_resize: Callable[[], object]) -> Iterator[None]:
    _resize_listeners.append(on_resize)
    try:
        yield
    finally:
        _resize_listeners.remove(on_resize)
