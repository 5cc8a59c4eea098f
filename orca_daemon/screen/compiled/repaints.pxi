# The transcript's handling of repaints.

cdef inline bint is_touched(Row row) noexcept:
    return row.unreported is True or row.wiped is True


cdef int end_frame(Machine m) except -1:
    if m.in_frame:
        m.in_frame = False
        catch_up(m, m.lines)
    return 0


cdef int catch_up(Machine m, Index end) except -1:
    cdef Index y = 0, first, after
    while m.recording and y < end:
        if not is_touched(m.row(y)):
            y += 1
            continue
        first, after = line_start(m, y, 0), line_end(m, y)
        known = None if m.row(first).wrapped else known_text(m.transcript, m.row(first))
        if known is not None:
            text = line_text(m, first, after)
            if text != known and revise(m, first, first):
                break
            if text and text != known:
                add_line(m.transcript, m.row(first), text)
            erasing(m, first, after)
            for y in range(first, after):
                m.row(y).unreported = m.row(y).wiped = False
        y = after
    return 0


cdef bint revise(Machine m, Index first, Index least) except -1:
    cdef OpenLog log = m.transcript
    cdef int64_t position = m.row(first).entry, count = log.dropped + log.size - position, index
    cdef Index y, start, after, held = 0, end = m.lines
    cdef bint touched
    for y in range(first, m.lines):
        held += <int64_t>m.row(y).entry >= position
    if position < log.dropped or m.row(first).wrapped or held != count:
        return False
    cdef list old = log.pop_last(count), lines = []
    m.emulator.transcript.revisions.withdraw(position, old, log.oldest())
    while end > max(first, least) and is_vacant(m.row(end - 1)):
        end -= 1
    start = first
    while start < end:
        after, index, touched = line_end(m, start), <int64_t>m.row(start).entry - position, False
        for y in range(start, after):
            touched |= is_touched(m.row(y))
        lines.append(line_text(m, start, after) if touched or not 0 <= index < count else old[index])
        start = after
    erasing(m, first, end)
    for y in range(first, m.lines):
        m.row(y).entry, m.row(y).wiped = UNCOUNTED, False
    for text in lines:
        after = line_end(m, first)
        for y in range(first, after):
            m.row(y).entry, m.row(y).unreported = CONTINUED, False
        add_line(log, m.row(first), text)
        first = after
    return True


cdef inline bint is_vacant(Row row) except -1:
    return not is_counted(row) or (is_touched(row) and not text_in(row).size)
