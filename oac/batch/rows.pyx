"""Rows as an oracle reads them: each feature once, and missing the same as zero."""

cimport numpy as cnp
from libc.float cimport FLT_MAX
from libc.math cimport isnan
from libc.stdint cimport uint32_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from oac.core.block cimport Block, Row, row_at
from oac.core.builder cimport Builder

cnp.import_array()


def tidy(Block rows not None):
    """The rows with rising keys and no NaN or zero. A repeated key's values are added up."""
    cdef Py_ssize_t index
    for index in range(rows.rows.count):
        if not is_tidy(row_at(&rows.rows, index)):
            return tidied(rows)
    return rows


def column(Block rows not None, uint32_t key):
    """One feature's value in each row, as `tidy` would leave it."""
    cdef cnp.npy_intp count = rows.rows.count
    cdef cnp.ndarray values = cnp.PyArray_EMPTY(1, &count, cnp.NPY_FLOAT64, 0)
    cdef double* out = <double*>cnp.PyArray_DATA(values)
    cdef Py_ssize_t index, at
    cdef Row row
    cdef double total
    with nogil:
        for index in range(count):
            row, total = row_at(&rows.rows, index), 0
            for at in range(row.count):
                if row.keys[at] == key and not isnan(row.values[at]):
                    total += row.values[at]
            out[index] = rounded(total)
    return values


cdef inline float rounded(double total) noexcept nogil:
    return <float>min(max(total, -FLT_MAX), FLT_MAX)


cdef inline bint is_tidy(Row row) noexcept:
    cdef Py_ssize_t at
    for at in range(row.count):
        if isnan(row.values[at]) or not row.values[at] or (at and row.keys[at] <= row.keys[at - 1]):
            return False
    return True


cdef Block tidied(Block rows):
    cdef Builder builder = Builder()
    cdef vector[pair[uint32_t, Py_ssize_t]] order
    cdef Py_ssize_t index, at, count
    cdef Row row
    cdef double total = 0
    for index in range(rows.rows.count):
        row = row_at(&rows.rows, index)
        order.clear()
        for at in range(row.count):
            if not isnan(row.values[at]):
                order.push_back(pair[uint32_t, Py_ssize_t](row.keys[at], at))
        sort(order.begin(), order.end())
        count = order.size()
        builder.reserve(count)
        for at in range(count):
            total += row.values[order[at].second]
            if at + 1 == count or order[at + 1].first != order[at].first:
                builder.add(order[at].first, rounded(total))
                total = 0
        builder.end_row(row.importance)
    builder.shape = rows.shape
    return builder.finish()
