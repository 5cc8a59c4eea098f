# Where the cursor goes. Whatever the arguments, it stays on the screen.

from orca_daemon.screen.engine.page import SavedCursor


cdef inline Index clamp(Index value, Index low, Index high) noexcept:
    return min(max(value, low), high)


cdef inline void confine(Machine m) noexcept:
    m.x = min(m.x, m.columns - 1)
    if m.origin:
        m.y = clamp(m.y, m.top, m.bottom)


cdef inline void place(Machine m, Index x, Index y) noexcept:
    m.x = clamp(x, 0, m.columns - 1)
    m.y = clamp(y + m.top, m.top, m.bottom) if m.origin else clamp(y, 0, m.lines - 1)


cdef inline void move(Machine m, Index right, Index down) noexcept:
    confine(m)
    place(m, m.x + right, m.y + down)


cdef inline void cursor_position(Machine m, Index line, Index column) noexcept:
    m.homed = line == column == 1
    place(m, column - 1, line - 1)


cdef inline void cursor_up(Machine m, Index count) noexcept:
    move(m, 0, -min(count, m.y - m.top if m.y >= m.top else m.lines))


cdef inline void cursor_down(Machine m, Index count) noexcept:
    move(m, 0, min(count, m.bottom - m.y if m.y <= m.bottom else m.lines))


cdef inline void backspace(Machine m) noexcept:
    """Without reverse wrapping."""
    confine(m)
    m.x = max(m.x - 1, 0)


cdef int tab(Machine m) except -1:
    while m.x < m.columns - 1:
        m.x += 1
        if m.x in m.tabs:
            break
    return 0


cdef void set_margins(Machine m, Index top, Index bottom) noexcept:
    top, bottom = min(top, m.lines) - 1, min(bottom or m.lines, m.lines) - 1
    if top < bottom:
        m.top, m.bottom = top, bottom
        cursor_position(m, 1, 1)


cdef int save_cursor(Machine m) except -1:
    """All that is not saved of the pen lies in its high word."""
    m.page.saved = tuple.__new__(SavedCursor, (m.x, m.history.size + m.y, m.pen.low, m.glyphs))
    return 0


cdef int restore_cursor(Machine m) except -1:
    x, y, pen, glyphs = m.page.saved
    m.x = clamp(x, 0, m.columns - 1)
    m.y = clamp(min(y - m.history.size, m.lines), 0, m.lines - 1)
    confine(m)
    cdef Style saved = to_style(pen)
    m.pen = Style(saved.low, m.pen.high | saved.high)
    return m.use_glyphs(glyphs)
