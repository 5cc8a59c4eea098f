# Writing ordinary rows out as the sequences that draw them. The Python painter does the others.

cdef enum:
    BUFFER_SIZE = 16384

cdef Style PROTECTED = to_style(python_style.PROTECTED)
cdef Style LINK = to_style(python_style.LINK)


def paint(painter, list rows not None, bytes previous):
    cdef Brush brush = Brush(painter)
    cdef Row row = Row()
    cdef bint full = False  # whether the row above has a character in its last column
    if previous:
        thaw_fitted(row, previous, brush.columns)
        full = ends_full(row, brush.columns)
    for data in rows:
        thaw_fitted(row, data, brush.columns)
        if is_ordinary(row, brush.columns) and (not row.wrapped or (full and code_at(row, 0))):
            if previous and not row.wrapped:
                brush.new_line()
            brush.paint_row(row, row.wrapped and background(style_at(row, 0)).low != 0)
        else:
            brush.store()
            painter.paint([data], previous)
            brush.load()
        previous, full = data, ends_full(row, brush.columns)
    brush.store()


cdef int thaw_fitted(Row row, bytes data, Index columns) except -1:
    cdef Index width = thaw_into(row, data)
    if columns < width:
        break_at(row, columns, PLAIN)
        drop_text(row, columns)
    elif columns > width:
        paint_rest(row, width, PLAIN)
    return 0


cdef inline bint ends_full(Row row, Index columns) noexcept:
    return code_at(row, columns - 1) != EMPTY


cdef bint is_ordinary(Row row, Index columns) noexcept:
    """It has no marks, and no empty cell with more style than a background."""
    cdef Codes text = text_in(row)
    cdef Runs runs = runs_of(row)
    cdef Index x, run, start = 0, end
    if marks_in(row).size:
        return False
    if not is_ascii(text.at, text.size):
        for x in range(text.size):
            if not width_of(text.at[x]):
                return False
    for run in range(runs_before(runs, columns) + 1):
        end = min(runs.ends[run], columns) if run < runs.size else columns
        if not same(runs.styles[run], background(runs.styles[run])):
            for x in range(start, end):
                if x >= text.size or text.at[x] == EMPTY:
                    return False
        start = end
    return True


@cython.final
cdef class Brush:
    """Collects UTF-8 for a painter, and stands in for its pen."""

    cdef object painter
    cdef Index columns
    cdef Style pen
    cdef uint8_t buffer[BUFFER_SIZE]
    cdef uint8_t* out

    def __cinit__(self, painter):
        self.painter, self.columns, self.out = painter, painter.columns, self.buffer
        if not 2 <= self.columns <= MAX_COLS:
            raise ValueError(f"cannot paint {self.columns} columns")
        self.load()

    cdef int load(self) except -1:
        self.pen = to_style(self.painter.pen)
        return 0

    cdef int store(self) except -1:
        self.painter.write(PyUnicode_DecodeUTF8(<char*>self.buffer, self.out - self.buffer, NULL))
        self.painter.pen, self.out = from_style(self.pen), self.buffer
        return 0

    cdef inline int reserve(self, Index size) except -1:
        return self.store() if size > BUFFER_SIZE - (self.out - self.buffer) else 0

    cdef int new_line(self) except -1:
        if background(self.pen).low:
            self.use(PLAIN)
        self.reserve(2)
        self.out = put(self.out, b"\r\n", 2)
        return 0

    cdef int use(self, Style style) except -1:
        if (style.low | self.pen.low) & PROTECTED.low or (style.high ^ self.pen.high) & LINK.high:
            self.store()
            self.painter.use(from_style(style))
        elif not same(style, self.pen):
            self.reserve(MAX_SEQUENCE)
            self.out = put_sgr(self.out, style)
        self.pen = style
        return 0

    cdef int paint_row(self, Row row, bint soiled) except -1:
        """`row` is this call's own, so the Python code that it runs cannot move these buffers."""
        cdef Codes text = text_in(row)
        cdef Runs runs = runs_of(row)
        cdef Index run, x = 0, start, end
        for run in range(runs_before(runs, self.columns) + 1):
            end = min(runs.ends[run], self.columns) if run < runs.size else self.columns
            while x < end:
                start = x
                if x < text.size and text.at[x] != EMPTY:
                    self.use(runs.styles[run])
                    self.reserve(4 * (end - x))
                    x = self.put_text(text.at, x, min(end, text.size))
                else:
                    while x < end and (x >= text.size or text.at[x] == EMPTY):
                        x = x + 1 if x < text.size else end
                    self.skip(start, x - start, runs.styles[run], soiled)
        return 0

    cdef inline Index put_text(self, const uint32_t* text, Index x, Index end) noexcept:
        cdef uint8_t* out = self.out
        while x < end and text[x] != EMPTY:
            if text[x] != TAIL:
                out = encode(out, text[x])
            x += 1
        self.out = out
        return x

    cdef int skip(self, Index x, Index count, Style style, bint soiled) except -1:
        cdef bint last = x + count == self.columns, erases = style.low or soiled
        if erases:
            self.use(style)
        self.reserve(MAX_SEQUENCE)
        if erases:
            self.out = put(self.out, b"\x1b[K", 3) if last and x else put_csi(self.out, count, c"X")
        if not last:
            self.out = put_csi(self.out, count, c"C")
        return 0
