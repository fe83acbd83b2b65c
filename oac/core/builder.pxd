cimport cython
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy
from libcpp.string cimport string
from libcpp.vector cimport vector

from oac.core.block cimport Block, Shape


@cython.final
@cython.no_gc
cdef class Builder:
    cdef uint32_t* keys
    cdef float* values
    cdef Py_ssize_t size, capacity
    cdef vector[int64_t] starts
    cdef vector[float] importances  # empty until a row has one other than 1
    cdef Shape shape
    cdef string word  # scratch for the tokeniser

    cdef int grow(self, Py_ssize_t more) except -1 nogil
    cdef int end_row(self, float importance) except -1 nogil
    cdef void clear(self) noexcept
    cdef Block finish(self)

    cdef inline int reserve(self, Py_ssize_t more) except -1 nogil:
        return self.grow(more) if self.size + more > self.capacity else 0

    # Needs room from `reserve`. Zeros are dropped, so dense and sparse rows come out the same.
    cdef inline void add(self, uint32_t key, float value) noexcept nogil:
        self.keys[self.size] = key
        self.values[self.size] = value
        self.size += value != 0


# True for infinity and for what single precision would round to it; false for NaN.
cdef inline bint too_large(double value) noexcept nogil:
    return fabs(value) > 3.4028234663852886e38


ctypedef fused real:
    float
    double


# `Builder.add` for many values. Their keys are `keys`, or if that is NULL, count up from `first`.
cdef inline void add_all(
    Builder builder, const real* values, Py_ssize_t count, const uint32_t* keys, uint32_t first
) noexcept nogil:
    cdef uint32_t* new_keys = builder.keys + builder.size
    cdef float* new_values = builder.values + builder.size
    cdef Py_ssize_t at
    cdef int zeros = 0
    if keys:
        memcpy(new_keys, keys, count * sizeof(uint32_t))
    else:
        for at in range(count):
            new_keys[at] = first + <uint32_t>at
    for at in range(count):  # a plain copy runs in vectors; only rows with zeros need more
        new_values[at] = <float>values[at]
        zeros += not new_values[at]
    if zeros:
        for at in range(count):
            builder.add(new_keys[at], new_values[at])
    else:
        builder.size += count


cdef object too_large_error(object place, double value)
