cimport cython
from libc.stdint cimport int64_t, uint32_t

# The ways in which rows name their features, as bits.
cdef enum:
    POSITIONS = 1
    NAMES = 2
    PLAIN_TEXT = 4

cdef struct Shape:
    int spaces
    int64_t width  # of the arrays that the rows came from, or 0
    int64_t extent  # 1 + the highest position

cdef struct Row:
    const uint32_t* keys
    const float* values
    Py_ssize_t count
    float importance

cdef struct Rows:
    const int64_t* starts
    const uint32_t* keys
    const float* values
    const float* importances  # NULL where all are 1
    Py_ssize_t count


cdef inline Row row_at(const Rows* rows, Py_ssize_t index) noexcept nogil:
    cdef Row row
    cdef int64_t start = rows.starts[index]
    row.keys = rows.keys + start
    row.values = rows.values + start
    row.count = rows.starts[index + 1] - start
    row.importance = rows.importances[index] if rows.importances else 1
    return row


@cython.final
@cython.no_gc
cdef class Block:
    cdef Rows rows
    cdef Shape shape
    cdef object owner  # whatever keeps borrowed memory alive
    cdef void* memory  # freed with the block

    cdef Block copy_row(self, Py_ssize_t index)


cdef Block copy_rows(const Rows* rows, Shape shape)
cdef Shape merge_shapes(Shape known, Shape new) except *
