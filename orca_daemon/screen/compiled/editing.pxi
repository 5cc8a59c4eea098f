# Erasing, inserting and deleting. Selective erases are left to Python.

cdef inline int erase_cells(Machine m, Index start, Index end) except -1:
    return erase(m.row(m.y), start, end, background(m.pen), m.columns)


cdef int erase_in_line(Machine m, int how) except -1:
    cdef Index last = m.erased_row
    if how == 1:
        erase_cells(m, 0, m.x + 1)
    elif how == 0 and m.x:
        erase_cells(m, m.x, m.columns)
    elif how == 0 or how == 2:
        erasing(m, m.y, m.y + 1)
        erase_cells(m, 0, m.columns)
        m.row(m.y).wrapped = False
        if abs(last - m.y) == 1 and last < m.lines and not text_in(m.row(last)).size:
            m.row(last).wiped = m.row(m.y).wiped = True
        m.erased_row = m.y
    return 0


cdef int erase_in_display(Machine m, int how) except -1:
    """For 0, 1 and 2."""
    if how == 2 or (how == 0 and m.homed and m.x == m.y == 0):
        erasing(m, 0, m.lines)
        m.first_line += m.lines
        renew_rows(m, 0, m.lines, background(m.pen))
        drop_head(m)
    elif how == 0:
        if m.x:
            erase_cells(m, m.x, m.columns)
        wipe(m, m.y + (m.x > 0), m.lines)
    else:
        wipe(m, 0, m.y)
        erase_cells(m, 0, m.x + 1)
        m.row(m.y).wrapped = False
        if m.x + 1 >= m.columns and m.y + 1 < m.lines:
            m.row(m.y + 1).wrapped = False
    return 0


cdef int wipe(Machine m, Index start, Index end) except -1:
    cdef Index y
    cdef Row row
    erasing(m, start, end)
    for y in range(start, end):
        row = m.row(y)
        entry = row.entry
        renew(row, background(m.pen))
        row.entry, row.wiped = entry, True
    return 0


cdef int renew_rows(Machine m, Index start, Index end, Style style) except -1:
    cdef Index y
    for y in range(start, end):
        renew(m.row(y), style)
    return 0


cdef bint shift_cells(Machine m, Index count, bint inserting) except -1:
    """ICH and DCH, in a row with no marks. Say whether it was done."""
    confine(m)
    cdef Row row = m.row(m.y)
    if marks_in(row).size:
        return False
    if inserting:
        insert_cells(row, m.x, count, background(m.pen), m.columns)
    else:
        delete_cells(row, m.x, count, background(m.pen), m.columns)
    return True


cdef int shift_at_cursor(Machine m, Index count, bint down) except -1:
    confine(m)
    if m.top <= m.y <= m.bottom:
        if down:
            shift_down(m, m.y, count, background(m.pen))
        else:
            shift_up(m, m.y, count)
        m.x = 0
    return 0


cdef int reverse_index(Machine m) except -1:
    confine(m)
    if m.y == m.top:
        shift_down(m, m.top, 1, background(m.pen))
    elif m.y:
        m.y -= 1
    return 0


cdef int shift_up(Machine m, Index top, Index count) except -1:
    cdef Index end = m.bottom + 1
    count = min(count, end - top)
    erasing(m, top, top + count)
    renew_rows(m, top, top + count, background(m.pen))
    m.rows[end:end] = m.rows[top : top + count]
    del m.rows[top : top + count]
    return drop_head(m) if top == 0 else 0


cdef int shift_down(Machine m, Index top, Index count, Style style) except -1:
    cdef Index end = m.bottom + 1
    count = min(count, end - top)
    erasing(m, end - count, end)
    renew_rows(m, end - count, end, style)
    m.rows[top:top] = m.rows[end - count : end]
    del m.rows[end : end + count]
    return 0
