# UTF-8, and the widths of characters.

from orca_daemon.screen.engine.widths import WIDTHS

cdef enum:
    CODE_POINTS = 0x110000
    INVALID = 0  # from `decode`: no character starts with this byte
    CUT_SHORT = -1  # from `decode`: the bytes end before that can be told

cdef str width_digits = WIDTHS
if len(width_digits) != CODE_POINTS or not width_digits.isascii():
    raise ImportError("the table of widths is not one digit for each code point")
cdef const uint8_t* WIDTH_DIGITS = PyUnicode_1BYTE_DATA(width_digits)


cdef inline int width_of(uint32_t code) noexcept:
    return WIDTH_DIGITS[code] - c"0" if code < CODE_POINTS else 1


cdef inline int decode(const uint8_t* data, Index size, uint32_t* found) noexcept:
    """Read the character that `data` starts with, which is not ASCII. Return its length in bytes."""
    cdef uint32_t code = data[0]
    cdef int n, length = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    if 0xE1 <= code <= 0xEC and size >= 3 and data[1] & 0xC0 == 0x80 and data[2] & 0xC0 == 0x80:
        found[0] = (code & 0x0F) << 12 | (data[1] & 0x3F) << 6 | data[2] & 0x3F  # most symbols, and CJK
        return 3
    if not 0xC2 <= code <= 0xF4:
        return INVALID
    code &= 0x7F >> length
    for n in range(1, length):
        if n >= size:
            return CUT_SHORT
        if data[n] & 0xC0 != 0x80:
            return INVALID
        code = code << 6 | data[n] & 0x3F
    if encoded_size(code) != length or 0xD800 <= code <= 0xDFFF or code >= CODE_POINTS:
        return INVALID
    found[0] = code
    return length


cdef inline int encoded_size(uint32_t code) noexcept:
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)


cdef inline uint8_t* encode(uint8_t* out, uint32_t code) noexcept:
    """Write `encoded_size` bytes, and return their end."""
    cdef int n, length
    if code < 0x80:
        out[0] = code
        return out + 1
    if 0x800 <= code < 0x10000:
        out[0], out[1], out[2] = 0xE0 | code >> 12, 0x80 | code >> 6 & 0x3F, 0x80 | code & 0x3F
        return out + 3
    length = encoded_size(code)
    for n in range(length - 1, 0, -1):
        out[n] = 0x80 | code & 0x3F
        code >>= 6
    out[0] = <uint8_t>(0xFF00 >> length | code)
    return out + length


cdef inline bint is_ascii(const uint32_t* codes, Index count) noexcept:
    cdef uint32_t bits = 0
    cdef Index n
    for n in range(count):
        bits |= codes[n]
    return bits < 0x80
