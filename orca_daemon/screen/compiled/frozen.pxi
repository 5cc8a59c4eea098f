# Rows packed into bytes, for the history.

cdef packed struct Header:
    int64_t entry
    uint16_t width
    uint16_t end_count
    uint16_t mark_count
    uint8_t wrapped
    uint8_t wiped
    uint8_t unreported


cdef inline uint8_t* put(uint8_t* out, const void* data, Index size) noexcept:
    if size:
        memcpy(out, data, size)
    return out + size


cdef bytes freeze(Row row, Index columns):
    cdef Codes text = text_in(row), marks = marks_in(row)
    cdef Runs runs = runs_of(row)
    cdef Header header = Header(row.entry, columns, runs.size, marks.size, 0, 0, 0)
    header.wrapped, header.wiped = row.wrapped is True, row.wiped is True
    header.unreported = row.unreported is True
    cdef Index x, text_size = text.size
    if not is_ascii(text.at, text.size):
        for x in range(text.size):
            text_size += encoded_size(text.at[x]) - 1
    cdef bytes data = PyBytes_FromStringAndSize(NULL, text_offset(runs.size, marks.size) + text_size)
    cdef uint8_t* out = put(<uint8_t*>PyBytes_AS_STRING(data), &header, sizeof(Header))
    out = put(out, runs.styles, (runs.size + 1) * sizeof(Style))
    out = put(out, marks.at, marks.size * sizeof(uint32_t))
    out = put(out, runs.ends, runs.size * sizeof(uint16_t))
    if text_size == text.size:
        for x in range(text.size):
            out[x] = <uint8_t>text.at[x]
    else:
        for x in range(text.size):
            out = encode(out, text.at[x])
    return data


cdef inline Index text_offset(Index ends, Index marks) noexcept:
    return sizeof(Header) + (ends + 1) * sizeof(Style) + marks * sizeof(uint32_t) + ends * sizeof(uint16_t)


cdef Header header_of(bytes data) except *:
    cdef Header header
    if len(data) >= <Index>sizeof(Header):
        memcpy(&header, PyBytes_AS_STRING(data), sizeof(Header))
        if len(data) >= text_offset(header.end_count, header.mark_count) and 0 < header.width <= MAX_COLS:
            return header
    raise ValueError("a damaged row")


cdef Index thaw_into(Row row, bytes data) except -1:
    """Return the width that the row had."""
    cdef Header header = header_of(data)
    row.entry = header.entry
    row.wrapped, row.wiped, row.unreported = header.wrapped != 0, header.wiped != 0, header.unreported != 0

    cdef const uint8_t* at = <const uint8_t*>PyBytes_AS_STRING(data)
    cdef const uint8_t* end = at + len(data)
    cdef Runs runs
    resize_runs(row, header.end_count, &runs)
    at = take(runs.styles, at + sizeof(Header), (runs.size + 1) * sizeof(Style))
    at = take(resize_marks(row, header.mark_count), at, header.mark_count * sizeof(uint32_t))
    at = take(runs.ends, at, runs.size * sizeof(uint16_t))

    cdef uint32_t* text = resize_text(row, end - at)
    cdef Index count = 0, length
    while at < end:
        text[count], length = at[0], 1
        if at[0] >= 0x80:
            length = decode(at, end - at, text + count)
            if length <= 0:
                break
        at += length
        count += 1
    resize_text(row, count)
    if at < end or count > header.width:
        raise ValueError("a damaged row")
    return header.width


cdef inline const uint8_t* take(void* out, const uint8_t* data, Index size) noexcept:
    put(<uint8_t*>out, data, size)
    return data + size


cdef Row text_row = Row()  # `text_of` runs no Python code, so all threads can share it


def text_of(bytes data not None):
    thaw_into(text_row, data)
    return render(text_row, False)
