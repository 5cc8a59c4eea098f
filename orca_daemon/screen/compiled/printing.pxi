# Printing text, and the line feeds and wraps that scroll it into history.

cdef enum:
    DELETE = 0x7F
    BYTE_ORDER_MARK = 0xFEFF


cdef inline Index copy_ascii(uint32_t* cells, const uint8_t* data, Index size, Index most) noexcept:
    """Copy up to `most` of the printable ASCII that `data` starts with. It may soil seven cells more."""
    cdef uint64_t word, stops, ones = 0x0101010101010101ULL
    cdef uint8_t block[8]
    cdef Index n, count = 0
    while count + 8 <= size and count < most:
        memcpy(block, data + count, 8)
        for n in range(8):
            cells[count + n] = block[n]
        memcpy(&word, block, 8)
        stops = (word | word - 0x20 * ones | word + ones) & 0x80 * ones  # bytes below 0x20 or above 0x7E
        if stops:
            # Mark the bytes before the first of those, and add up the marks.
            return min(count + <Index>((((stops - 1) & ~stops) >> 7 & ones) * ones >> 56), most)
        count += 8
    while count < min(most, size) and 0x20 <= data[count] < DELETE:
        cells[count] = data[count]
        count += 1
    return min(count, most)


cdef Index print_text(Machine m, const uint8_t* data, Index at, Index size) except -1:
    """Print from `at` on, and return where it stopped: at a control, a character that is cut short, or one
    that only Python can place."""
    cdef uint32_t cells[MAX_COLS + 8]  # for the cursor's row, from the cursor on
    cdef Index count = 0, copied
    cdef uint32_t code
    cdef int length, width
    while at < size:
        if data[at] < 0x80 and not m.translating:
            copied = copy_ascii(cells + count, data + at, size - at, m.columns - m.x - count)
            at += copied
            count += copied
            if at == size:
                break
        code, length = data[at], 1
        if code < 0x20:
            break
        if code >= 0x80:
            length = decode(data + at, size - at, &code)
            if length == CUT_SHORT or (length != INVALID and code < 0xA0):
                break
        if length == INVALID or code == DELETE or code == BYTE_ORDER_MARK:
            at += max(length, 1)
            continue
        if m.translating:
            code = charsets.TABLES[m.glyphs].get(code, code)
        width = width_of(code)
        if width == 0 or m.x + count + width > m.columns:
            put_cells(m, cells, count)
            count = 0
            if not (m.autowrap if width else m.joinable and code_at(m.row(m.y), m.x - 1)):
                break
            if width:
                wrap(m)
            else:
                combine(m.row(m.y), m.x - 1, code)
        if width:
            cells[count + width - 1] = TAIL
            cells[count] = code
            count += width
        at += length
    put_cells(m, cells, count)
    return at


cdef inline int put_cells(Machine m, const uint32_t* cells, Index count) except -1:
    if count:
        write(m.row(m.y), m.x, cells, count, m.pen)
        m.x += count
        m.joinable = True
    return 0


cdef bint repeat(Machine m, Index count) except -1:
    """Only of a narrow character without marks, within the row. Say whether it was done."""
    cdef uint32_t cells[MAX_COLS]
    cdef Row row = m.row(m.y)
    cdef uint32_t code = code_at(row, m.x - 1)
    cdef Index n, cost = count * 2 // min(m.columns, 100)
    if not m.joinable or code <= TAIL or width_of(code) != 1 or marks_in(row).size:
        return False
    if m.inserting or m.translating or count > m.columns - m.x or cost > m.allowance:
        return False
    m.allowance -= cost
    for n in range(count):
        cells[n] = code
    put_cells(m, cells, count)
    return True


cdef int wrap(Machine m) except -1:
    if m.x < m.columns:
        write(m.row(m.y), m.x, NULL, 1, m.pen)
    m.x = 0
    if m.y == m.bottom:
        return scroll(m, True)
    m.y = min(m.y + 1, m.lines - 1)
    m.row(m.y).wrapped = True
    return 0


cdef int scroll(Machine m, bint wrapped) except -1:
    """The row that leaves at the top comes back at the bottom, with its buffers."""
    cdef Row row = m.row(m.top)
    entry, unreported = UNCOUNTED, False
    if m.top:
        erasing(m, m.top, m.top + 1)
    elif m.bottom:
        scrolling_off(m, m.row(1))
    else:
        below = Row(wrapped=wrapped)
        scrolling_off(m, below)
        entry, unreported = below.entry, below.unreported
    if m.recording and not m.top:
        data = freeze(row, m.columns)
        m.history.append(data, len(data))
    renew(row, background(m.pen))
    row.wrapped, row.entry, row.unreported = wrapped, entry, unreported
    return rotate(m.rows, m.top, m.bottom)


cdef inline int rotate(list rows, Index top, Index bottom) except -1:
    if bottom >= len(rows):
        raise IndexError("the margin is below the last row")
    cdef PyObject** items = PySequence_Fast_ITEMS(rows)
    cdef PyObject* first = items[top]
    memmove(items + top, items + top + 1, (bottom - top) * sizeof(PyObject*))
    items[bottom] = first
    return 0


cdef int linefeed(Machine m) except -1:
    line_fed(m, m.y)
    m.homed, m.erased_row = False, NO_ROW
    if m.y == m.bottom:
        scroll(m, False)
    elif m.y < m.lines - 1:
        m.y += 1
        m.row(m.y).wrapped = False
    m.x = 0 if m.new_line_mode else min(m.x, m.columns - 1)
    return 0


cdef int index(Machine m) except -1:
    confine(m)
    cdef bint last = m.y == m.lines - 1
    if m.y == m.bottom or last or not m.row(m.y + 1).wrapped:
        line_fed(m, m.y)
    if m.y == m.bottom:
        scroll(m, False)
    elif not last:
        m.y += 1
    return 0
