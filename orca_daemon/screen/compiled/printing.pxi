# Printing text, and the line feeds and wraps that scroll it into history.

cdef enum:
    DELETE = 0x7F
    BYTE_ORDER_MARK = 0xFEFF


cdef inline bint is_printable_ascii(uint8_t byte) noexcept:
    return <uint8_t>(byte - 0x20) < DELETE - 0x20


cdef Index print_text(Machine m, const uint8_t* data, Index at, Index size) except -1:
    """Print from `at` on, and return where it stopped: at a control, a character that is cut short, or one
    that only Python can place."""
    cdef uint32_t cells[MAX_COLS]  # for the cursor's row, from the cursor on
    cdef Index count = 0, limit, start
    cdef uint32_t code
    cdef int length, width
    while at < size:
        if not m.translating:
            start, limit = at, min(size, at + m.columns - m.x - count)
            while at < limit and is_printable_ascii(data[at]):
                cells[count + at - start] = data[at]
                at += 1
            count += at - start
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
    if not m.joinable or code <= TAIL or width_of(code) != 1 or Py_SIZE(row.marks):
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
    cdef Row row = Row() if m.spare is None else m.spare
    m.spare = None
    renew(row, background(m.pen))
    row.wrapped = wrapped
    m.rows.insert(m.bottom + 1, row)
    try:
        if m.top:
            erasing(m, m.top, m.top + 1)
        else:
            scrolling_off(m)
    finally:  # a listener that raises must not leave a row too many
        m.spare = m.rows.pop(m.top)
    if m.recording and not m.top:
        m.history.append(freeze(m.spare, m.columns))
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
