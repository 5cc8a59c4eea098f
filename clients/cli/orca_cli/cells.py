"""Measuring and cutting text by the cells that it takes on a screen. It must hold no control character."""

ELLIPSIS = "…"
_JOINING = ("Mn", "Mc", "Me", "Cf", "Sk", "Cn")  # marks, joiners, skin tones, and what is newer than Python
_MOST_PER_CELL = 8  # characters; a pile of combining marks has no width, so only this bounds it


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    # Importing wcwidth takes as long as a whole call, so it is kept for characters that join their neighbour.
    if any(category(character) in _JOINING or "\u1160" <= character <= "\u11ff" for character in text):
        from wcwidth import wcswidth

        return int(wcswidth(text))
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def cut(text: str, most: int, *, keep_end: bool = False) -> str:
    """Fit `text` into `most` cells, with an ellipsis where it lost something."""
    if most < 1:
        return ""
    longest = most * _MOST_PER_CELL
    if len(text) <= longest and width(text) <= most:
        return text

    def part(length: int) -> str:
        return text[len(text) - length :] if keep_end else text[:length]

    fits, too_long = 0, min(len(text), longest)
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        fits, too_long = (middle, too_long) if width(part(middle)) < most else (fits, middle)
    return ELLIPSIS + part(fits) if keep_end else part(fits) + ELLIPSIS
