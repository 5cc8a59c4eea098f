# A row as text: `Row.cells` and `Row.render`.

cdef inline Codes cells_of(Row row) noexcept:
    cdef Codes text = text_in(row)
    while text.size and text.at[text.size - 1] == EMPTY:
        text.size -= 1
    return text


cdef str render(Row row, bint stripped):
    """If `stripped`, without the spaces at its end."""
    cdef Codes text = cells_of(row), marks = marks_in(row)
    if text.size and not width_of(text.at[text.size - 1]):
        text.size -= 1
    if stripped and not marks.size:
        while text.size and text.at[text.size - 1] | c" " == c" ":  # a space or an empty cell
            text.size -= 1
    if not marks.size and is_ascii(text.at, text.size):
        return render_ascii(text)

    cdef uint32_t codes[MAX_COLS + MAX_ROW_MARKS]
    cdef Index x, count = 0, mark = 0
    marks.size = min(marks.size, MAX_ROW_MARKS)
    for x in range(min(text.size, MAX_COLS)):
        codes[count] = text.at[x] or c" "
        count += text.at[x] != TAIL
        while mark < marks.size and marks.at[mark] >> COLUMN_AT == x:
            codes[count] = marks.at[mark] & (1 << COLUMN_AT) - 1
            count += 1
            mark += 1
    while stripped and count and codes[count - 1] == c" ":
        count -= 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, codes, count)


cdef inline str render_ascii(Codes text):
    cdef str result = PyUnicode_New(text.size, 127)
    cdef uint8_t* out = PyUnicode_1BYTE_DATA(result)
    cdef uint8_t byte
    cdef Index x
    for x in range(text.size):
        byte = <uint8_t>text.at[x]
        out[x] = byte if byte else c" "
    return result
