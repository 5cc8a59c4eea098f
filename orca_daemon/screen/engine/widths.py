"""How many cells a character takes.

The widths are the UI's: Unicode 11's as xterm.js has them, and two cells for newer emoji. They are not
wcwidth's, because a screen that measured one character differently from the UI would disagree with it about
every later column.
"""

from orca_daemon.screen.engine import width_table


def _digits() -> str:
    table = bytearray(b"1") * 0x110000
    for digit, spans in ((b"0", width_table.ZERO), (b"2", width_table.DOUBLE)):
        for span in spans.split():
            first, last = (int(code, 16) for code in span.split("-"))
            table[first : last + 1] = digit * (last + 1 - first)
    return table.decode()


# `text.translate(WIDTHS)` is the width of each character, as "0", "1" or "2".
WIDTHS = _digits()


def is_mark(character: str) -> bool:
    return WIDTHS[ord(character)] == "0"


def cells_before(column: int, text: str) -> str:
    """What a row with that text holds to the left of a column, with spaces for empty cells."""
    for index, width in enumerate(map(int, text.translate(WIDTHS))):
        if width > column:
            return text[:index]
        column -= width
    return text + " " * column
