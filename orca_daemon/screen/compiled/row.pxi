# Changing a row. Callers give columns from 0 to MAX_COLS, and counts above 0.

cdef int write(Row row, Index x, const uint32_t* cells, Index count, Style style) except -1:
    """With NULL for `cells`, they are empty."""
    cdef Codes text = text_in(row)
    cdef Index start = x, end = x + count
    if end > text.size:
        text.at = resize_text(row, end)
    if x > text.size:
        memset(text.at + text.size, EMPTY, (x - text.size) * sizeof(uint32_t))
    elif x < text.size:
        if x and text.at[x] == TAIL:
            start -= 1
            text.at[start] = EMPTY
        if end < text.size and text.at[end] == TAIL:
            text.at[end] = EMPTY
            end += 1
        if marks_in(row).size:
            drop_marks(row, start, end)
    if cells:
        memcpy(text.at + x, cells, count * sizeof(uint32_t))
    else:
        memset(text.at + x, EMPTY, count * sizeof(uint32_t))
    row.unreported = True
    return paint_cells(row, start, end, style)


cdef inline int paint_cells(Row row, Index x, Index end, Style style) except -1:
    """Text is mostly added in the last run of a row, so that case is spelled out."""
    cdef Runs runs = runs_of(row)
    cdef Index last = runs.size, start = runs.ends[last - 1] if last else 0
    cdef Style rest = runs.styles[last]
    if x >= start and same(rest, style):
        return 0
    if x > start:
        resize_runs(row, last + 2, &runs)
        runs.ends[last], runs.ends[last + 1] = x, end
        runs.styles[last + 1], runs.styles[last + 2] = style, rest
        return 0
    return splice_runs(row, x, end, style)


cdef int splice_runs(Row row, Index x, Index end, Style style) except -1:
    cdef Runs runs = runs_of(row)
    cdef Index right = runs.size, left, following, added
    while right and runs.ends[right - 1] > end:
        right -= 1
    left = right
    while left and runs.ends[left - 1] >= x:
        left -= 1
    cdef Style before = runs.styles[left]
    cdef bint differs_left = x and not same(before, style)
    cdef bint differs_right = not same(runs.styles[right], style)
    if left == right and not differs_right:
        return 0

    # The runs from `left` up to `right` give way to none, one or two.
    following, added = runs.size - right, left + differs_left + differs_right - right
    resize_runs(row, runs.size + max(added, 0), &runs)
    if added and following:
        memmove(runs.ends + right + added, runs.ends + right, following * sizeof(uint16_t))
        memmove(runs.styles + right + added, runs.styles + right, (following + 1) * sizeof(Style))
    elif added:
        runs.styles[right + added] = runs.styles[right]
    if differs_left:
        runs.ends[left], runs.styles[left] = x, before
    if differs_right:
        runs.ends[left + differs_left], runs.styles[left + differs_left] = end, style
    if added < 0:
        resize_runs(row, runs.size + added, &runs)
    return 0


cdef inline Index runs_before(Runs runs, Index x) noexcept:
    """How many runs end left of column `x`."""
    cdef Index count = 0
    while count < runs.size and runs.ends[count] < x:
        count += 1
    return count


cdef inline Style style_at(Row row, Index x) noexcept:
    cdef Runs runs = runs_of(row)
    return runs.styles[runs_before(runs, x + 1)]


cdef int paint_rest(Row row, Index x, Style style) except -1:
    cdef Runs runs = runs_of(row)
    cdef Index last = runs_before(runs, x)
    if same(runs.styles[last], style):
        return resize_runs(row, last, &runs) if last < runs.size else 0
    resize_runs(row, last + (x > 0), &runs)
    if x:
        runs.ends[last] = x
    runs.styles[runs.size] = style
    return 0


cdef inline Index start_of(Row row, Index x) noexcept:
    cdef Codes text = text_in(row)
    return x - 1 if 0 < x < text.size and text.at[x] == TAIL else x


cdef inline uint32_t code_at(Row row, Index x) noexcept:
    """Of the character that covers `x`."""
    cdef Codes text = text_in(row)
    return text.at[start_of(row, x)] if 0 <= x < text.size else EMPTY


cdef Index mark_at(Codes marks, Index x) noexcept:
    cdef Index low = 0, high = marks.size, middle
    while low < high:
        middle = (low + high) // 2
        if marks.at[middle] >> COLUMN_AT < x:
            low = middle + 1
        else:
            high = middle
    return low


cdef int drop_marks(Row row, Index start, Index end) except -1:
    cdef Codes marks = marks_in(row)
    cdef Index first = mark_at(marks, start), after = mark_at(marks, end)
    if first < after:
        memmove(marks.at + first, marks.at + after, (marks.size - after) * sizeof(uint32_t))
        resize_marks(row, marks.size - (after - first))
    return 0


cdef int combine(Row row, Index x, uint32_t mark) except -1:
    x = start_of(row, x)
    cdef Codes marks = marks_in(row)
    cdef Index after = mark_at(marks, x + 1)
    if after - mark_at(marks, x) < MAX_MARKS and marks.size < MAX_ROW_MARKS:
        marks.at = resize_marks(row, marks.size + 1)
        memmove(marks.at + after + 1, marks.at + after, (marks.size - after) * sizeof(uint32_t))
        marks.at[after] = x << COLUMN_AT | mark
    row.unreported = True
    return 0


cdef inline int drop_text(Row row, Index x) except -1:
    if x < text_in(row).size:
        resize_text(row, x)
    return drop_marks(row, x, MAX_COLS + 1) if marks_in(row).size else 0


cdef int erase(Row row, Index start, Index end, Style style, Index columns) except -1:
    if end < columns:
        write(row, start, NULL, end - start, style)
    elif start < columns:
        start = start_of(row, start)
        if start < text_in(row).size:
            row.unreported = True
        drop_text(row, start)
        paint_rest(row, start, style)
    return 0


cdef inline int renew(Row row, Style style) except -1:
    """Make it equal to a new row."""
    row.wrapped = row.wiped = row.unreported = False
    row.entry = UNCOUNTED
    drop_text(row, 0)
    return paint_rest(row, 0, style)


cdef int break_at(Row row, Index x, Style style) except -1:
    return write(row, x, NULL, 1, style) if start_of(row, x) != x else 0


cdef int shift_runs(Row row, Index x, Index by) except -1:
    cdef Runs runs = runs_of(row)
    cdef Index n
    for n in range(runs_before(runs, x + 1), runs.size):
        runs.ends[n] += by
    return 0


cdef int insert_cells(Row row, Index x, Index count, Style style, Index columns) except -1:
    """For a row with no marks."""
    count = min(count, columns - x)
    break_at(row, x, style)
    break_at(row, columns - count, style)
    drop_text(row, columns - count)
    paint_rest(row, columns - count, style_at(row, columns - count - 1))
    cdef Codes text = text_in(row)
    if x < text.size:
        text.at = resize_text(row, text.size + count)
        memmove(text.at + x + count, text.at + x, (text.size - x) * sizeof(uint32_t))
        memset(text.at + x, EMPTY, count * sizeof(uint32_t))
    shift_runs(row, x, count)
    row.unreported = True
    return paint_cells(row, x, x + count, style)


cdef int delete_cells(Row row, Index x, Index count, Style style, Index columns) except -1:
    """For a row with no marks."""
    count = min(count, columns - x)
    break_at(row, x, style)
    break_at(row, x + count, style)
    cdef Codes text = text_in(row)
    cdef Index following = max(text.size - x - count, 0)
    if following:
        memmove(text.at + x, text.at + x + count, following * sizeof(uint32_t))
    drop_text(row, x + following)
    paint_cells(row, x, x + count, style_at(row, x + count))
    shift_runs(row, x, -count)
    row.unreported = True
    return paint_rest(row, columns - count, style)
