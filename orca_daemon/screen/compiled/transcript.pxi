# The transcript's bookkeeping, and what it needs of page.py.

from orca_daemon.screen.engine import transcript as python_transcript

cdef Index MAX_LINE_LENGTH = python_transcript.MAX_LINE_LENGTH
cdef Index MAX_REDRAWN_ROWS = python_transcript.MAX_REDRAWN_ROWS
cdef Index MAX_REDRAWN_HEAD = python_transcript.MAX_REDRAWN_HEAD


cdef inline bint is_counted(Row row) except -1:
    return <int64_t>row.entry != UNCOUNTED


cdef inline int drop_head(Machine m) except -1:
    if m.head:
        m.head = []
    m.head_size = 0
    return 0


cdef inline Index line_start(Machine m, Index y, Index highest) except -1:
    while y > highest and m.row(y).wrapped:
        y -= 1
    return y


cdef inline Index line_end(Machine m, Index y) except -1:
    y += 1
    while y < len(m.rows) and m.row(y).wrapped:
        y += 1
    return y


cdef int64_t line_number(Machine m, Index y) except? -1:
    cdef int64_t number = m.first_line
    cdef Index above
    for above in range(1, y + 1):
        number += m.row(above).wrapped is not True
    return number


cdef str line_text(Machine m, Index first, Index after):
    cdef bint has_head = first == 0 and m.row(0).wrapped
    cdef Index y
    if after == first + 1 and not has_head:
        return render(m.row(first), True)
    parts = [render(m.row(y), False) for y in range(first, after)]
    if has_head:
        m.head[:] = ["".join(m.head)]
        parts.insert(0, m.head[0])
    return "".join(parts).rstrip(" ")


cdef bint any_unreported(Machine m, Index start, Index end) except -1:
    cdef Index y
    for y in range(start, end):
        if m.row(y).unreported:
            return True
    return False


cdef int line_fed(Machine m, Index y) except -1:
    cdef Row row = m.row(y)
    if not m.recording and m.on_line is None:
        row.unreported = False
        return 0
    if not (row.wrapped or is_counted(row) or (y and not is_counted(m.row(y - 1)))):  # the usual case
        text = render(row, True)
        if m.on_line is not None:
            m.on_line(line_number(m, y), text)
        row.unreported = False
        return add_line(m.transcript, row, text) if m.recording else 0
    cdef bint again = is_counted(row) and not row.wiped
    cdef Index first = line_start(m, y, max(y - MAX_REDRAWN_ROWS, 0) if again else 0), above = first
    cdef bint skipped_text = False
    if m.recording and not is_counted(m.row(first)):
        while above and not is_counted(m.row(above - 1)):
            above -= 1
            skipped_text |= text_in(m.row(above)).size > 0
        if skipped_text:
            settle(m, above, first)
    return complete(m, first, y + 1, line_text(m, first, y + 1))


cdef int settle(Machine m, Index start, Index end) except -1:
    cdef Index first = line_start(m, start, 0), after
    while first < end:
        after = line_end(m, first)
        if (m.recording and not is_counted(m.row(first))) or any_unreported(m, first, after):
            if text := line_text(m, first, after):
                complete(m, first, after, text)
        first = after
    return 0


cdef int scrolling_off(Machine m, Row below) except -1:
    cdef Row row = m.row(0)
    if m.in_frame and <int64_t>row.entry >= 0:
        catch_up(m, 1)
    if m.head and not row.wrapped:
        drop_head(m)
    if below.wrapped:
        below.entry = CONTINUED if is_counted(row) and not row.wiped else UNCOUNTED
        below.unreported = below.unreported or row.unreported
        return extend_head(m, render(row, False))
    if row.unreported or not is_counted(row):
        settle(m, 0, 1)
    m.first_line += 1
    return 0


cdef int extend_head(Machine m, str text) except -1:
    m.head.append(text)
    m.head_size += len(text) + 1
    if m.head_size > MAX_LINE_LENGTH:
        text = "".join(m.head)
        if m.on_line is not None:
            m.on_line(m.first_line, text)
        m.head = [text[max(len(text) - MAX_LINE_LENGTH // 2, 0) :]]
        m.head_size = len(m.head[0])
    return 0


cdef int erasing(Machine m, Index start, Index end) except -1:
    if m.on_line is None or not any_unreported(m, start, end):
        return 0
    cdef int64_t number = line_number(m, start)
    cdef Index first = line_start(m, start, 0), after, y
    while first < end:
        after = line_end(m, first)
        if any_unreported(m, first, after) and (text := line_text(m, first, after)):
            m.on_line(number, text)
        for y in range(first, after):
            m.row(y).unreported = False
        first = after
        number += 1
    return 0


cdef int complete(Machine m, Index first, Index after, str text) except -1:
    if m.on_line is not None:
        m.on_line(line_number(m, first), text)
    cdef Row row = m.row(first)
    cdef Index y
    for y in range(first, after):
        m.row(y).unreported = False
    if m.recording:
        record(m, first, after, text)
    if first == 0 and row.wrapped and m.head_size > MAX_REDRAWN_HEAD:
        drop_head(m)
        row.entry = CONTINUED
    for y in range(first + 1, after):
        row = m.row(y)
        row.entry, row.wiped = CONTINUED, False
    return 0


cdef inline str known_text(OpenLog log, Row row):
    cdef int64_t index = <int64_t>row.entry - log.dropped
    return log.items[index] if 0 <= index < log.size else None


cdef inline int add_line(OpenLog log, Row row, str text) except -1:
    row.entry, row.wiped = log.dropped + log.size, False
    return log.append(text, len(text))


cdef inline int record(Machine m, Index first, Index after, str text) except -1:
    cdef Row row = m.row(first)
    if not is_counted(row):
        return add_line(m.transcript, row, text)
    cdef str known = known_text(m.transcript, row)
    cdef bint differs = text != known
    if (not text and not row.wiped) or (m.in_frame and known is not None and differs):
        row.wiped = True
    elif differs and (row.wiped or known == ""):
        row.wiped = True
        if not revise(m, first, after):
            add_line(m.transcript, row, text)
    else:
        row.wiped = False
        if known is not None and differs:
            m.transcript.replace(<int64_t>row.entry - m.transcript.dropped, known, text)
    return 0
