"""Dense arrays and SciPy's sparse matrices into blocks."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint32_t

from oac.core.block cimport POSITIONS, Block, Shape
from oac.core.builder cimport Builder, too_large, too_large_error
from oac.core.cpu cimport vectorised
from oac.core.keys cimport NUMBER

import sys

import numpy as np

from oac.errors import InputError

cnp.import_array()

ctypedef fused real:
    float
    double


def is_sparse(rows):
    # Whoever holds a sparse matrix has imported SciPy; nobody else should wait for it.
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(rows)


def numeric_array(values):
    """An aligned array of float32 or float64, copied only if need be; None becomes NaN."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        is_single = array.dtype == np.float32 or array.dtype.itemsize <= 2
        array = array.astype(np.float32 if is_single else np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"an array must hold numbers ({error}); give other values in a mapping or a frame"
        ) from None
    if type(array) is not np.ndarray:
        array = np.asarray(np.ma.filled(array, np.nan))
    return array if array.flags.aligned else array.copy()


def checked_dense(rows):
    """A numeric 2-D array with no value out of range."""
    matrix = numeric_array(rows)
    if matrix.ndim != 2:
        raise InputError(f"rows must have two dimensions, got the shape {matrix.shape}")
    if any_too_large(matrix.ravel("K")):
        row, column = np.argwhere(np.abs(matrix) > np.finfo(np.float32).max)[0]
        raise too_large_error(f"row {row}, column {column}", matrix[row, column])
    return matrix


def checked_sparse(rows):
    """A matrix's row starts, columns and values, with none of them out of range."""
    if rows.ndim != 2:
        raise InputError(f"rows must have two dimensions, got the shape {rows.shape}")
    if rows.shape[1] > NUMBER:
        raise InputError(f"a matrix may have up to {NUMBER} columns, got {rows.shape[1]}")
    matrix = rows.tocsr()
    values = np.ascontiguousarray(numeric_array(matrix.data))
    starts = np.ascontiguousarray(matrix.indptr, np.int64)
    columns = np.ascontiguousarray(matrix.indices, np.int32)
    rising = starts[0] >= 0 and (np.diff(starts) >= 0).all()
    if not rising or starts[len(starts) - 1] > min(len(values), len(columns)):
        raise InputError("the sparse matrix is corrupt: its row starts do not fit its data")
    if any_too_large(values):
        at = np.argmax(np.abs(values) > np.finfo(np.float32).max)
        row = np.searchsorted(starts, at, "right") - 1
        raise too_large_error(f"row {row}, column {columns[at]}", values[at])
    return starts, columns, values


def dense_block(rows):
    return encode_dense(checked_dense(rows))


def sparse_block(rows):
    return encode_sparse(*checked_sparse(rows), rows.shape[1])


def encode_dense(cnp.ndarray matrix not None):
    """The block of some rows from `checked_dense`."""
    matrix = np.ascontiguousarray(matrix)
    cdef Py_ssize_t count = len(matrix), width = cnp.PyArray_DIM(matrix, 1)
    starts = np.arange(count + 1, dtype=np.int64) * width
    return encode(starts, np.arange(width, dtype=np.int32), matrix, width, True)


def encode_sparse(starts, columns, values, width):
    """The block of some rows from `checked_sparse`: any slice of its starts will do."""
    return encode(starts, columns, values, width, False)


cdef Block encode(
    cnp.ndarray starts, cnp.ndarray columns, cnp.ndarray values, int64_t width, bint is_dense
):
    cdef Builder builder = Builder()
    cdef const int64_t* start = <int64_t*>cnp.PyArray_DATA(starts)
    cdef const int32_t* column = <int32_t*>cnp.PyArray_DATA(columns)
    cdef const void* data = cnp.PyArray_DATA(values)
    cdef bint is_double = cnp.PyArray_TYPE(values) == cnp.NPY_FLOAT64
    cdef Py_ssize_t row, length, count = len(starts) - 1
    cdef const int32_t* keys
    with nogil:
        builder.reserve(start[count] - start[0])
        for row in range(count):
            keys = column if is_dense else column + start[row]
            length = start[row + 1] - start[row]
            if is_double:
                add_row(builder, keys, <const double*>data + start[row], length)
            else:
                add_row(builder, keys, <const float*>data + start[row], length)
    builder.shape = Shape(POSITIONS, width, width)
    return builder.finish()


cdef inline int add_row(
    Builder builder, const int32_t* keys, const real* values, Py_ssize_t count
) except -1 nogil:
    cdef uint32_t* new_keys = builder.keys + builder.size
    cdef float* new_values = builder.values + builder.size
    cdef Py_ssize_t at
    cdef int zeros = 0
    for at in range(count):  # a plain copy runs in vectors; only rows with zeros need more
        new_keys[at] = keys[at]
        new_values[at] = <float>values[at]
        zeros += not new_values[at]
    if zeros:
        for at in range(count):
            builder.add(new_keys[at], new_values[at])
    else:
        builder.size += count
    return builder.end_row(1)


cdef bint any_too_large(cnp.ndarray values):
    cdef const void* data = cnp.PyArray_DATA(values)
    cdef Py_ssize_t count = cnp.PyArray_SIZE(values)
    cdef bint is_double = cnp.PyArray_TYPE(values) == cnp.NPY_FLOAT64
    with nogil:
        count = vectorised(count_too_large, data, count, is_double)
    return count > 0


cdef Py_ssize_t count_too_large(const void* data, Py_ssize_t count, bint is_double) noexcept nogil:
    cdef Py_ssize_t at, found = 0
    if is_double:
        for at in range(count):
            found += too_large((<double*>data)[at])
    else:
        for at in range(count):
            found += too_large((<float*>data)[at])
    return found
