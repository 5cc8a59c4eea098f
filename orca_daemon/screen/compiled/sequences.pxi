# Spelling sequences. Each function returns the end of what it wrote, which is less than MAX_SEQUENCE bytes.

cdef enum:
    MAX_SEQUENCE = 128
    BASIC = 1 << 24
    EXPLICIT_DEFAULT = 1
    ATTRIBUTES_AT = 26

cdef uint8_t[8] ATTRIBUTE_CODES = [1, 2, 3, 5, 7, 8, 9, 53]


cdef inline uint8_t* put_number(uint8_t* out, uint8_t separator, uint16_t number) noexcept:
    cdef int n, digits = 1 + (number >= 10) + (number >= 100) + (number >= 1000) + (number >= 10000)
    out[0] = separator
    for n in range(digits, 0, -1):
        out[n] = c"0" + number % 10
        number //= 10
    return out + digits + 1


cdef uint8_t* put_csi(uint8_t* out, uint16_t number, uint8_t final) noexcept:
    return put(put_number(put(out, b"\x1b", 1), c"[", number), &final, 1)


cdef uint8_t* put_sgr(uint8_t* out, Style style) noexcept:
    """`style.to_sgr`"""
    cdef int n, underline = style.low >> UNDERLINE_AT & 7
    out = put(out, b"\x1b[0", 3)
    for n in range(8):
        if style.low >> (ATTRIBUTES_AT + n) & 1:
            out = put_number(out, c";", ATTRIBUTE_CODES[n])
    if underline:
        out = put_number(out, c";", 4)
    if underline > 1:
        out = put_number(out, c":", underline)
    out = put_colour(out, 38, style.low & COLOUR)
    out = put_colour(out, 48, style.low >> BACKGROUND_AT)
    out = put_colour(out, 58, style.high & COLOUR)
    return put(out, b"m", 1)


cdef inline uint8_t* put_colour(uint8_t* out, int code, uint32_t colour) noexcept:
    cdef uint8_t separator = c":" if code == 58 else c";"
    cdef uint32_t kind = colour & RGB, value = colour & 0xFFFFFF
    if not colour:
        return out
    if colour == EXPLICIT_DEFAULT:
        return put_number(out, c";", 59)
    if kind == BASIC:
        return put_number(out, c";", code - 8 + value % 8 + value // 8 * 60)
    out = put_number(out, c";", code)
    if kind == INDEXED:
        return put_number(put_number(out, separator, 5), separator, value)
    out = put(put_number(out, separator, 2), b":", code == 58)
    out = put_number(out, separator, value >> 16)
    return put_number(put_number(out, separator, value >> 8 & 255), separator, value & 255)
