# cython: cdivision=True, wraparound=False, auto_pickle=False
"""The parts are included, not imported, so that the C compiler can inline calls between them.

Two rules keep it safe for any bytes. A pointer into a row comes from buffers.pxi, along with the size that
goes with it. No such pointer is kept across a call that may change that row or run Python code.
"""

import sys

from cpython cimport array
from cpython.bytearray cimport PyByteArray_Resize
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.list cimport PyList_GET_ITEM, PyList_GET_SIZE
from cpython.long cimport PyLong_AsUnsignedLongLongMask
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from cpython.unicode cimport (
    PyUnicode_1BYTE_DATA,
    PyUnicode_4BYTE_KIND,
    PyUnicode_DecodeUTF8,
    PyUnicode_FromKindAndData,
    PyUnicode_New,
)
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memmove, memset

cimport cython

if sys.byteorder != "little":
    raise ImportError("the compiled engine needs a little-endian machine")

ctypedef Py_ssize_t Index

include "style.pxi"
include "unicode.pxi"
include "buffers.pxi"
include "row.pxi"
include "row_text.pxi"
include "frozen.pxi"

include "log.pxi"
include "machine.pxi"
include "transcript.pxi"
include "repaints.pxi"
include "movement.pxi"
include "printing.pxi"
include "editing.pxi"
include "commands.pxi"
include "parser.pxi"

include "reflow.pxi"
include "sequences.pxi"
include "painter.pxi"
