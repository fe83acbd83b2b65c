"""Collect features, row by row, into a block."""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free, realloc

from oac.core.block cimport Block, Rows, Shape, copy_rows

from oac.errors import InputError


@cython.final
@cython.no_gc
cdef class Builder:
    def __cinit__(self):
        self.starts.push_back(0)
        self.grow(256)

    def __dealloc__(self):
        free(self.keys)
        free(self.values)

    cdef int grow(self, Py_ssize_t more) except -1 nogil:
        cdef Py_ssize_t capacity = max(2 * self.capacity, self.size + more)
        self.keys = <uint32_t*>resized(self.keys, capacity * sizeof(uint32_t))
        self.values = <float*>resized(self.values, capacity * sizeof(float))
        self.capacity = capacity
        return 0

    cdef int end_row(self, float importance) except -1 nogil:
        if importance != 1 or not self.importances.empty():
            self.importances.resize(self.starts.size() - 1, 1)
            self.importances.push_back(importance)
        self.starts.push_back(self.size)
        return 0

    cdef void clear(self) noexcept:
        self.size = 0
        self.starts.erase(self.starts.begin() + 1, self.starts.end())
        self.importances.clear()
        self.shape = Shape(0, 0, 0)

    cdef Block finish(self):
        """A block of the rows that were ended; the builder starts afresh."""
        cdef Rows rows
        rows.starts, rows.count = self.starts.data(), self.starts.size() - 1
        rows.keys, rows.values = self.keys, self.values
        rows.importances = NULL
        if not self.importances.empty():
            rows.importances = self.importances.data()
        block = copy_rows(&rows, self.shape)
        self.clear()
        return block


cdef void* resized(void* memory, size_t size) except NULL nogil:
    memory = realloc(memory, size)
    if not memory:
        with gil:
            raise MemoryError()
    return memory


cdef object too_large_error(object place, double value):
    return InputError(f"{place} is {value}; values must lie within ±3.4e38, or be NaN for missing")
