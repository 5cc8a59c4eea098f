# Wrapping logical lines at another width. Lines with combining marks are left to Python.

from orca_daemon.screen.engine import reflow as python_reflow

cdef struct Cell:
    Style style
    uint32_t code


def rewrap(list rows not None, Index columns):
    if not 2 <= columns <= MAX_COLS:
        raise ValueError(f"cannot wrap at {columns} columns")
    cdef list result = []
    cdef Row scratch = Row()
    cdef Index first = 0, after
    cdef Header header
    cdef bint same_width, marked
    while first < len(rows):
        after, same_width, marked = first, True, False
        while after < len(rows):
            header = header_of(rows[after])
            if after > first and not header.wrapped:
                break
            same_width &= header.width == columns
            marked |= header.mark_count > 0
            after += 1
        line = rows[first:after]
        if same_width or (len(line) == 1 and fits(scratch, line[0], columns)):
            result += line
        else:
            result += python_reflow.rewrap(line, columns) if marked else wrap_line(scratch, line, columns)
        first = after
    return result


cdef bint fits(Row scratch, bytes data, Index columns) except -1:
    return thaw_into(scratch, data) < columns or cells_of(scratch).size <= columns


cdef list wrap_line(Row row, list line, Index columns):
    cdef Header first = header_of(line[0])
    cdef Index most = sum([header_of(data).width for data in line])
    cdef bytes room = PyBytes_FromStringAndSize(NULL, most * sizeof(Cell))
    cdef Cell* cells = <Cell*>PyBytes_AS_STRING(room)
    cdef Index size = 0, start = 0, end, width, n
    cdef bint unreported = False
    for n in range(len(line)):
        width = thaw_into(row, line[n])
        unreported |= row.unreported is True
        if n and cells[size - 1].code == EMPTY and start_of(row, 1) == 0:  # a gap before a wide character
            size -= 1
        size += spread(row, cells + size, width if n + 1 < len(line) else cells_of(row).size)
    while columns > first.width and size and cells[size - 1].code == EMPTY:
        size -= 1

    cdef list rows = []
    while start < size or not rows:
        end = min(start + columns, size)
        end -= end < size and cells[end].code == TAIL
        gather(row, cells + start, end - start)
        if start:
            row.wrapped, row.entry = True, UNCOUNTED if first.entry == UNCOUNTED else CONTINUED
        else:
            row.wrapped, row.entry, row.wiped = first.wrapped != 0, first.entry, first.wiped != 0
        row.unreported = unreported and end == size
        rows.append(freeze(row, columns))
        start = end
    return rows


cdef Index spread(Row row, Cell* cells, Index count) noexcept:
    """Copy out the row's first `count` cells."""
    cdef Codes text = text_in(row)
    cdef Runs runs = runs_of(row)
    cdef Index x, run = 0
    for x in range(count):
        run += run < runs.size and runs.ends[run] <= x
        cells[x] = Cell(runs.styles[run], text.at[x] if x < text.size else EMPTY)
    return count


cdef int gather(Row row, const Cell* cells, Index count) except -1:
    """Make `row` a new one that holds these cells."""
    cdef Index x, start = 0
    renew(row, PLAIN)
    cdef uint32_t* text = resize_text(row, count)
    for x in range(count):
        text[x] = cells[x].code
    for x in range(1, count + 1):
        if x == count or not same(cells[x].style, cells[start].style):
            paint_cells(row, start, x, cells[start].style)
            start = x
    return 0
