# A style as two machine words, and what SGR does to it.

from orca_daemon.screen.engine import style as python_style

cdef struct Style:
    uint64_t low
    uint64_t high

cdef enum:
    COLOUR = (1 << 26) - 1
    INDEXED = 2 << 24
    RGB = 3 << 24
    BACKGROUND_AT = 38
    UNDERLINE_AT = 35
    SGR_CODES = 108

cdef Style PLAIN = Style(0, 0)
cdef Style CLEARED_BY[SGR_CODES]
cdef Style ADDED_BY[SGR_CODES]


cdef Style to_style(number) except *:
    cdef uint64_t high = PyLong_AsUnsignedLongLongMask(number >> 64) if number else 0
    return Style(PyLong_AsUnsignedLongLongMask(number), high)


cdef from_style(Style style):
    return <object>style.high << 64 | style.low if style.high else <object>style.low


cdef inline bint same(Style a, Style b) noexcept:
    return (a.low == b.low) & (a.high == b.high)


cdef inline Style background(Style style) noexcept:
    return Style(style.low >> BACKGROUND_AT << BACKGROUND_AT, 0)


cdef learn_sgr():
    for code in range(SGR_CODES):
        keep, add = python_style.parse_sgr([[code]])
        CLEARED_BY[code], ADDED_BY[code] = to_style(~keep), to_style(add)


learn_sgr()


cdef inline Style apply_sgr(Style pen, const int* codes, int count) noexcept:
    """Four zeros follow the codes, for a colour that lacks its operands."""
    cdef int at = 0, code
    cdef uint64_t colour
    while at < count:
        code = codes[at]
        at += 1
        if code != 38 and code != 48 and code != 58:
            if code < SGR_CODES:
                pen.low = pen.low & ~CLEARED_BY[code].low | ADDED_BY[code].low
                pen.high = pen.high & ~CLEARED_BY[code].high | ADDED_BY[code].high
            continue
        if codes[at] == 2:
            colour = RGB | (codes[at + 1] & 255) << 16 | (codes[at + 2] & 255) << 8 | codes[at + 3] & 255
            at += 4
        elif codes[at] == 5:
            colour = INDEXED | codes[at + 1] & 255
            at += 2
        else:
            at += 1
            continue
        if code == 38:
            pen.low = pen.low & ~<uint64_t>COLOUR | colour
        elif code == 48:
            pen.low = pen.low & ~(<uint64_t>COLOUR << BACKGROUND_AT) | colour << BACKGROUND_AT
        else:
            pen.high = pen.high & ~<uint64_t>COLOUR | colour
    return pen
