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

    #define as_bytearray(object) ((PyByteArrayObject *)(object))
    #define bytearray_items(object) (as_bytearray(object)->ob_start)
    #define bytearray_room(object) \\
        (as_bytearray(object)->ob_alloc - (bytearray_items(object) - as_bytearray(object)->ob_bytes) - 1)
    /* An empty array has a null pointer, to which C does not allow adding even zero. */
    static uint32_t no_items[1];
    #define array_pointer(object) (((arrayobject *)(object))->data.as_voidptr)
    #define array_items(object) (array_pointer(object) ? array_pointer(object) : (void *)no_items)
    #define array_room(object) (((arrayobject *)(object))->allocated)
    #define set_size(object, size) Py_SET_SIZE((PyVarObject *)(object), size)
    """
    ctypedef class orca_daemon.screen.engine.row.Row [object RowSlots, check_size error]:
        cdef object ends, entry, marks, styles, text, unreported, wiped, wrapped

    uint32_t* no_items  # as an array, Cython would copy its contents on assignment

    # These take an object's address, so that Cython counts no reference for the call.
    void* bytearray_items(void*)
    Index bytearray_room(void*)
    void* array_items(void*)
    Index array_room(void*)
    void set_size(void*, Index)
    Index size_of "Py_SIZE"(void*)
    void* type_of "Py_TYPE"(void*)
    bint is_bytearray "PyByteArray_CheckExact"(void*)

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


cdef inline Codes codes_in(void* buffer) noexcept:
    if not is_array(buffer):
        return Codes(no_items, 0)
    return Codes(<uint32_t*>array_items(buffer), size_of(buffer))


cdef inline Codes text_in(Row row) noexcept:
    return codes_in(<void*>row.text)


cdef inline Codes marks_in(Row row) noexcept:
    return codes_in(<void*>row.marks)


cdef inline Runs runs_of(Row row) noexcept:
    """The styles may be shared with other rows: change them only after `resize_runs`."""
    cdef void* styles = <void*>row.styles
    cdef Runs runs = Runs(<uint16_t*>no_items, &PLAIN, 0)
    cdef Index count = size_of(styles) // <Index>sizeof(Style)
    if count and is_bytearray(styles):
        runs.styles = <Style*>bytearray_items(styles)
        if is_array(<void*>row.ends):
            runs.ends = <uint16_t*>array_items(<void*>row.ends)
            runs.size = min(size_of(<void*>row.ends), count - 1)
    elif count and type(row.styles) is bytes:
        runs.styles = <Style*>PyBytes_AS_STRING(row.styles)
    return runs


cdef inline bint is_array(void* buffer) noexcept:
    return type_of(buffer) == <void*>array.array


cdef inline bint has_room(void* buffer, Index size) noexcept:
    return is_array(buffer) and size <= array_room(buffer)


cdef grown(buffer, array.array kind, Index size):
    cdef array.array result = buffer if type(buffer) is array.array else array.clone(kind, 0, False)
    if size > array_room(<void*>result):
        array.resize(result, size + size // 4 + 8)
    return result


cdef inline uint32_t* resize_text(Row row, Index size) except? NULL:
    """The caller fills any new cells."""
    if not has_room(<void*>row.text, size):
        row.text = grown(row.text, CODES, size)
    set_size(<void*>row.text, size)
    return <uint32_t*>array_items(<void*>row.text)


cdef inline uint32_t* resize_marks(Row row, Index size) except? NULL:
    if not has_room(<void*>row.marks, size):
        row.marks = grown(row.marks, CODES, size)
    set_size(<void*>row.marks, size)
    return <uint32_t*>array_items(<void*>row.marks)


cdef inline int resize_runs(Row row, Index size, Runs* runs) except -1:
    """Make room for `size` ends and their styles, in buffers of the row's own."""
    cdef Index length = (size + 1) * sizeof(Style)
    cdef void* styles = <void*>row.styles
    if not (is_bytearray(styles) and length <= bytearray_room(styles) and has_room(<void*>row.ends, size)):
        grow_runs(row, size)
        styles = <void*>row.styles
    set_size(styles, length)
    set_size(<void*>row.ends, size)
    runs[0] = Runs(<uint16_t*>array_items(<void*>row.ends), <Style*>bytearray_items(styles), size)
    return 0


cdef int grow_runs(Row row, Index size) except -1:
    row.ends = grown(row.ends, COLUMNS, size)
    if type(row.styles) is not bytearray:
        row.styles = bytearray(row.styles)
    if (size + 1) * <Index>sizeof(Style) > bytearray_room(<void*>row.styles):
        PyByteArray_Resize(row.styles, (size + size // 4 + 3) * sizeof(Style))
    return 0
