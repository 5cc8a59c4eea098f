# The emulator's state while compiled code runs.
#
# Rows, sets and lists are shared with Python. Numbers and flags are copied in by `load` and back by `store`,
# around each feed and each sequence that Python runs. So between feeds the emulator has the whole state.

from pyte.modes import DECAWM, DECOM, IRM, LNM

from orca_daemon.screen.engine import charsets, modes

cdef object REVERSE_WRAP = modes.REVERSE_WRAP

cdef enum:
    NO_ROW = -2  # for `erased_row`; not -1, which is next to the top row


cdef int no_such_row() except -1:
    """Raising takes much code, which would keep `Machine.row` from being inlined."""
    raise IndexError("no such row")


@cython.final
cdef class Machine:
    cdef object emulator, run_in_python, cursor, page, on_line
    cdef list rows, head, designated
    cdef set mode, tabs
    cdef str glyphs
    cdef OpenLog history, transcript
    cdef Style pen
    cdef Index x, y, columns, lines, top, bottom, erased_row, head_size, charset
    cdef int64_t first_line, allowance
    cdef bint joinable, homed, recording, in_frame, translating
    cdef bint autowrap, origin, inserting, new_line_mode, reverse_wrap

    def __cinit__(self, emulator, run_in_python):
        self.emulator, self.run_in_python = emulator, run_in_python
        self.history, self.transcript = OpenLog(), OpenLog()

    def __call__(self, bytes data not None):
        """Run the whole characters and sequences that `data` starts with, and return their length."""
        self.load()
        try:
            return parse(self, data)
        finally:
            self.on_line = None  # or a listener that has left would be kept alive until the next output
            self.store()

    cdef int hand_over(self, bytes data) except -1:
        self.store()
        try:
            self.run_in_python(self.emulator, data)
        finally:
            self.load()
        return 0

    cdef int load(self) except -1:
        emulator = self.emulator
        self.cursor, self.page, transcript = emulator.cursor, emulator.page, emulator.transcript
        self.columns, self.lines = emulator.columns, emulator.lines
        self.x, self.y = self.cursor.x, self.cursor.y
        self.pen, self.allowance = to_style(emulator.pen), emulator.allowance
        self.joinable, self.homed, erased_row = emulator.joinable, emulator.homed, emulator.erased_row
        self.erased_row = NO_ROW if erased_row is None else erased_row
        self.designated, self.charset, self.mode = emulator.designated, emulator.charset, emulator.mode
        self.use_glyphs(emulator.glyphs)
        self.read_modes()
        page = self.page
        self.rows, self.tabs, self.top, self.bottom = page.rows, page.tabs, page.top, page.bottom
        self.first_line, self.head, self.head_size = page.first_line, page.head, page.head_size
        self.recording, self.in_frame = transcript.recording, transcript.in_frame
        self.on_line = transcript.on_line
        self.history.load(page.history)
        self.transcript.load(transcript.log)
        if not (
            2 <= self.columns <= MAX_COLS
            and 0 <= self.x <= self.columns
            and 0 <= self.y < self.lines == len(self.rows)
            and 0 <= self.top <= self.bottom < self.lines
        ):
            raise ValueError("the cursor or the margins are off the screen")
        return 0

    cdef int store(self) except -1:
        emulator, page = self.emulator, self.page
        self.cursor.x, self.cursor.y = self.x, self.y
        emulator.pen, emulator.allowance = from_style(self.pen), self.allowance
        emulator.joinable, emulator.homed = self.joinable, self.homed
        emulator.erased_row = None if self.erased_row == NO_ROW else self.erased_row
        emulator.charset, emulator.glyphs = self.charset, self.glyphs
        emulator.transcript.in_frame = self.in_frame
        page.top, page.bottom = self.top, self.bottom
        page.first_line, page.head, page.head_size = self.first_line, self.head, self.head_size
        self.history.store()
        return self.transcript.store()

    cdef int read_modes(self) except -1:
        self.autowrap, self.origin, self.inserting = DECAWM in self.mode, DECOM in self.mode, IRM in self.mode
        self.new_line_mode, self.reverse_wrap = LNM in self.mode, REVERSE_WRAP in self.mode
        return 0

    cdef inline int use_glyphs(self, str name) except -1:
        self.glyphs, self.translating = name, name != "B"
        return 0

    cdef inline Row row(self, Index y):
        if <size_t>y >= <size_t>PyList_GET_SIZE(self.rows):
            no_such_row()
        return <Row>PyList_GET_ITEM(self.rows, y)
