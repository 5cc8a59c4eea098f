"""A terminal's size as the tty holds it."""

import struct

from orca_daemon.protocol.wire import CELL_HEIGHT, CELL_WIDTH


def packed_size(cols: int, rows: int) -> bytes:
    """A `struct winsize`. Its pixels are those that the screen reports when a program asks."""
    return struct.pack("4H", rows, cols, cols * CELL_WIDTH, rows * CELL_HEIGHT)
