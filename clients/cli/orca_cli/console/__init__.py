"""The caller's own terminal: raw while we use it, and sane afterwards."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator

from orca_cli import output
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import MAX_COLS, MAX_ROWS

if sys.platform == "win32":
    from orca_cli.console.windows import escapes_enabled as escapes_enabled
    from orca_cli.console.windows import raw_mode as raw_mode
    from orca_cli.console.windows import read_keys as read_keys
    from orca_cli.console.windows import resizes as resizes
else:
    from orca_cli.console.posix import escapes_enabled as escapes_enabled
    from orca_cli.console.posix import raw_mode as raw_mode
    from orca_cli.console.posix import read_keys as read_keys
    from orca_cli.console.posix import resizes as resizes

CANCEL = b"\x18"  # ends a sequence that the stream left open
_KEYBOARD_OFF = b"\x1b[<99u\x1b[=0u"  # each screen has its own stack of kitty flags

# Undoes whatever a program may have set, without the full reset that would also wipe the caller's screen.
SANE = b"".join(
    [
        CANCEL,
        b"\x1b[?2026l",
        _KEYBOARD_OFF,
        # Leaving the alternate screen restores a cursor even if it was never entered, so one is saved first.
        b"\x1b7\x1b[?1049l",
        _KEYBOARD_OFF,
        b"\x1b[>4;0m",
        # Resetting origin mode homes the cursor, and restoring a cursor brings the mode back; a soft reset
        # does neither. The rest is spelt out for terminals that have none.
        b"\x1b[!p\x1b7\x1b[r\x1b8",
        *(
            b"\x1b[?%dl" % mode
            for mode in (1, 5, 9, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 9001)
        ),
        b"\x1b[?7h\x1b[?25h\x1b[4l\x1b[20l\x1b>\x1b(B\x0f\x1b[0m\x1b[0 q\x1b]8;;\x1b\\",
    ]
)
_SAVE_TITLE, _RESTORE_TITLE = b"\x1b[22;0t", b"\x1b[23;0t"
_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)
]


def insist_on_terminal() -> None:
    if not (os.isatty(0) and os.isatty(1)):
        raise OrcaError(
            "invalid_argument",
            "Attaching needs a terminal on standard input and output. For a pipe, use `orca terminal tail`.",
        )


def size() -> tuple[int, int]:
    cols, rows = os.get_terminal_size(1)
    return min(cols or 80, MAX_COLS), min(rows or 24, MAX_ROWS)  # a serial line reports zeros


def refuse_loop(terminal: dict[str, object], daemon_is_local: bool) -> None:
    """Refuse to show a terminal in itself, which would repeat its output for ever."""
    in_its_session = sys.platform != "win32" and daemon_is_local and terminal["pid"] == os.getsid(0)
    if terminal["status"] == "running" and (
        in_its_session or terminal["handle"] == os.environ.get("ORCA_TERMINAL")
    ):
        raise OrcaError("invalid_argument", "This is that terminal itself. Run the command from another one.")


@contextlib.contextmanager
def borrowed() -> Iterator[None]:
    """Let a program write to standard output; if that is a terminal, clean up however this ends."""
    if not os.isatty(1):
        yield
        return
    previous = {number: signal.signal(number, lambda n, _: sys.exit(128 + n)) for number in _ENDING_SIGNALS}
    with escapes_enabled():
        try:
            output.write(_SAVE_TITLE)
            yield
        finally:
            # The terminal may be what has gone.
            with contextlib.suppress(OSError, output.ReaderGoneError, output.UnwritableError):
                output.write(SANE + _RESTORE_TITLE + b"\r\n")
            for number, handler in previous.items():
                signal.signal(number, handler)
