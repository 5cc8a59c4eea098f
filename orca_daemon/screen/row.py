"""One row of cells."""

import itertools

import msgspec

from orca_daemon.screen.style import PROTECTED, marks_of, with_marks
from orca_daemon.screen.widths import is_mark

EMPTY = "\0"  # a cell never written, or erased: reflow tells it from a space
TAIL = "\1"  # the right half of a wide character
MAX_MARKS = 32  # on one cell

# `Row.entry`, when it is not a position in the transcript
UNCOUNTED = -1
CONTINUED = -2

_MAX_PLAIN_FREEZE = 800


class Row(msgspec.Struct, array_like=True, gc=False):
    """`text` has a character per cell, and `styles` a style. Each may stop early: the cells past `text` are
    empty and those past `styles` have `fill`, so a blank or uncoloured row costs next to nothing.

    The two halves of a wide character are always together.
    """

    fill: int = 0
    wrapped: bool = False  # it continues the row above
    text: str = ""
    styles: list[int] = msgspec.field(default_factory=list)
    marked: bool = False  # it may hold combining marks
    # The transcript's notes:
    entry: int = UNCOUNTED
    wiped: bool = False  # erased as part of a block since it was counted
    unreported: bool = False

    def write(self, x: int, cells: str, style: int) -> None:
        text = self.text
        end = x + len(cells)
        size = len(text)
        if x == size:
            self.text = text + cells
        elif x > size:
            self.text = text.ljust(x, EMPTY) + cells
        else:
            if text[x] == TAIL:
                x -= 1
                cells = EMPTY + cells
            if end < size and text[end] == TAIL:
                end += 1
                cells += EMPTY
            self.text = f"{text[:x]}{cells}{text[end:]}"
        styles = self.styles
        gap = x - len(styles)
        if gap < 0:
            styles[x:end] = [style] * (end - x)
        elif style != self.fill:
            if gap:
                styles += [self.fill] * gap
            styles += [style] * (end - x)
        self.unreported = True

    def combine(self, x: int, marks: str) -> None:
        """Add combining marks to the character that covers `x`."""
        x = self.start_of(x)
        self.pad(x + 1)
        style = self.styles[x]
        self.styles[x] = with_marks(style, (marks_of(style) + marks)[:MAX_MARKS])
        self.marked = self.unreported = True

    def erase(self, start: int, end: int, style: int, columns: int) -> None:
        if end < columns:
            self.write(start, EMPTY * (end - start), style)
        elif start < columns:
            start = self.start_of(start)
            self.text = self.text[:start]
            del self.styles[start:]
            if style != self.fill:
                self.pad(start)
                self.fill = style

    def erase_unprotected(self, start: int, end: int, style: int, columns: int) -> None:
        styles = self.styles_to(min(end, columns))[start:]
        for protected, run in itertools.groupby(styles, PROTECTED.__and__):
            end = start + len(list(run))
            if not protected:
                self.erase(start, end, style, columns)
            start = end

    def insert(self, x: int, count: int, style: int, columns: int) -> None:
        count = min(count, columns - x)
        self._break_at(x, style)
        self._break_at(columns - count, style)
        self.pad(x)
        self.styles[x:x] = [style] * count
        del self.styles[columns:]
        if x < len(self.text):
            self.text = (self.text[:x] + EMPTY * count + self.text[x:])[:columns]

    def delete(self, x: int, count: int, style: int, columns: int) -> None:
        count = min(count, columns - x)
        self._break_at(x, style)
        self._break_at(x + count, style)
        if style != self.fill:
            self.pad(columns)
            self.fill = style
        del self.styles[x : x + count]
        self.text = self.text[:x] + self.text[x + count :]
        self.unreported = True

    def _break_at(self, x: int, style: int) -> None:
        """Erase a wide character that a cut before `x` would halve."""
        if self.text[x : x + 1] == TAIL:
            self.write(x, EMPTY, style)

    def start_of(self, x: int) -> int:
        return x - 1 if self.text[x : x + 1] == TAIL else x

    def pad(self, size: int) -> None:
        self.styles += [self.fill] * (size - len(self.styles))

    def styles_to(self, size: int) -> list[int]:
        return self.styles[:size] + [self.fill] * (size - len(self.styles))

    def character(self, x: int) -> str:
        """What was printed to make the cell that covers `x`, marks included; "" if it is empty."""
        x = self.start_of(x)
        base = self.text[x : x + 1].strip(EMPTY)
        return base + marks_of(self.styles[x]) if base and x < len(self.styles) else base

    def render(self) -> str:
        """The text, with any spaces that were written at its end."""
        text = self.text.rstrip(EMPTY)
        if self.marked and text:
            if is_mark(text[-1]):
                text = text[:-1]  # a mark with no base takes no room, so there it lies past the end
            text = "".join(map(str.__add__, text, map(marks_of, self.styles_to(len(text)))))
        return text.replace(EMPTY, " ").replace(TAIL, "")


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Row).decode
_decode_runs = msgspec.msgpack.Decoder(tuple[Row, list[str], list[int]]).decode
_BY_RUNS = b"\x93"  # MessagePack's header for an array of three


def freeze(row: Row) -> bytes:
    """Pack a row for the history: a fraction of the memory, and nothing for the garbage collector to visit.

    Packing it as it stands is one native call. Runs of styles are slower to find, so they serve only rows
    that came out large or have a style wider than MessagePack's 64 bits.
    """
    try:
        if len(data := _encode(row)) <= _MAX_PLAIN_FREEZE:
            return data
    except OverflowError:
        pass
    styles, counts = [f"{row.fill:x}"], [0]
    for style, run in itertools.groupby(row.styles):
        styles.append(f"{style:x}")
        counts.append(len(list(run)))
    return _encode((msgspec.structs.replace(row, fill=0, styles=[]), styles, counts))


def thaw(data: bytes) -> Row:
    if not data.startswith(_BY_RUNS):
        return _decode(data)
    row, styles, counts = _decode_runs(data)
    row.fill = int(styles[0], 16)
    for style, count in zip(styles, counts, strict=True):
        row.styles += [int(style, 16)] * count
    return row
