# A Python `Row` as C sees it, and the only code that takes pointers into its buffers or resizes them.
#
# A buffer that shrinks keeps its memory, so that a row which is cleared and written again allocates nothing.

import array as python_array

from orca_daemon.protocol import wire
from orca_daemon.screen.engine import row as python_row

cdef extern from "Python.h":
    """
    /* A class with __slots__ has a pointer for each, in alphabetical order. */
    typedef struct {
        PyObject_HEAD
        PyObject *ends, *entry, *marks, *styles, *text, *unreported, *wiped, *wrapped;
    } RowSlots;

    static Py_ssize_t bytearray_room(PyObject *object) {
        PyByteArrayObject *self = (PyByteArrayObject *)object;
        return self->ob_alloc - (self->ob_start - self->ob_bytes) - 1;
    }

    #define set_size(object, size) Py_SET_SIZE((PyVarObject *)(object), size)
    """
    ctypedef class orca_daemon.screen.engine.row.Row [object RowSlots, check_size error]:
        cdef object ends, entry, marks, styles, text, unreported, wiped, wrapped

    Index bytearray_room(object)
    void set_size(object, Index)

cdef extern from *:
    """
    #define array_room(object) (((arrayobject *)(object))->allocated)
    """
    Index array_room(object)

cdef enum:
    EMPTY = 0
    TAIL = 1
    MAX_COLS = 1000
    MAX_MARKS = 32
    MAX_ROW_MARKS = 2048
    COLUMN_AT = 21
    UNCOUNTED = -1
    CONTINUED = -2

cdef object NONE = python_row.NONE
cdef array.array CODES = python_array.array("I")
cdef array.array COLUMNS = python_array.array("H")


cdef check_layout():
    """A module that was compiled for another `Row` must not load."""
    cdef Row row = Row(**{name: name for name in Row.__struct_fields__})
    found = row.ends, row.entry, row.marks, row.styles, row.text, row.unreported, row.wiped, row.wrapped
    if found != ("ends", "entry", "marks", "styles", "text", "unreported", "wiped", "wrapped"):
        raise ImportError("the compiled engine does not match the layout of a row")
    limits = wire.MAX_COLS, python_row.MAX_MARKS, python_row.MAX_ROW_MARKS
    if limits != (MAX_COLS, MAX_MARKS, MAX_ROW_MARKS):
        raise ImportError("the compiled engine does not match the limits of a row")


check_layout()


cdef struct Codes:  # a row's text or its marks
    uint32_t* at
    Index size

cdef struct Runs:
    uint16_t* ends
    Style* styles  # one more than there are ends
    Index size


cdef inline Codes codes_in(buffer) noexcept:
    if type(buffer) is not array.array:
        return Codes(NULL, 0)
    return Codes(<uint32_t*>(<array.array>buffer).data.as_voidptr, Py_SIZE(buffer))


cdef inline Runs runs_of(Row row) noexcept:
    """The styles may be shared with other rows: change them only through `resize_runs`."""
    cdef Runs runs = Runs(NULL, &PLAIN, 0)
    cdef Index count = Py_SIZE(row.styles) // <Index>sizeof(Style)
    if count and type(row.styles) is bytearray:
        runs.styles = <Style*>PyByteArray_AS_STRING(row.styles)
    elif count and type(row.styles) is bytes:
        runs.styles = <Style*>PyBytes_AS_STRING(row.styles)
    else:
        return runs
    if type(row.ends) is array.array:
        runs.ends = <uint16_t*>(<array.array>row.ends).data.as_voidptr
        runs.size = min(Py_SIZE(row.ends), count - 1)
    return runs


cdef inline int resize_array(buffer, Index size) except -1:
    if size > array_room(buffer):
        array.resize(<array.array>buffer, size + size // 4 + 8)
    set_size(buffer, size)
    return 0


cdef inline uint32_t* resize_text(Row row, Index size) except? NULL:
    """The caller fills any new cells."""
    if type(row.text) is not array.array:
        row.text = array.clone(CODES, 0, False)
    resize_array(row.text, size)
    return codes_in(row.text).at


cdef inline uint32_t* resize_marks(Row row, Index size) except? NULL:
    if type(row.marks) is not array.array:
        row.marks = array.clone(CODES, 0, False)
    resize_array(row.marks, size)
    return codes_in(row.marks).at


cdef inline int resize_runs(Row row, Index size, Runs* runs) except -1:
    """Make room for `size` ends and their styles, in buffers of the row's own."""
    cdef Index length = (size + 1) * sizeof(Style)
    if type(row.styles) is not bytearray:
        row.styles = bytearray(row.styles)
    if length > bytearray_room(row.styles):
        PyByteArray_Resize(row.styles, length + length // 4 + 2 * sizeof(Style))
    set_size(row.styles, length)
    if type(row.ends) is not array.array:
        row.ends = array.clone(COLUMNS, 0, False)
    resize_array(row.ends, size)
    runs.ends = <uint16_t*>(<array.array>row.ends).data.as_voidptr
    runs.styles = <Style*>PyByteArray_AS_STRING(row.styles)
    runs.size = size
    return 0
