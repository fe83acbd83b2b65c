"""The importance-weighted sample Z, and the coin tosses that fill it."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from oac.core.block cimport Block, Row, Rows, Shape, copy_rows, row_at
from oac.core.hashing cimport uniform

import numpy as np

cnp.import_array()


@cython.final
cdef class Sample:
    """Every row taken in so far, each with a vote: its label, ±1, times its weight."""

    cdef vector[int64_t] starts
    cdef vector[uint32_t] keys
    cdef vector[float] values
    cdef vector[double] _votes
    cdef uint64_t seed
    cdef public int64_t width  # of the arrays that the rows came from, or 0

    def __cinit__(self, uint64_t seed):
        self.seed = seed
        self.starts.push_back(0)

    def __len__(self):
        return self._votes.size()

    def rows(self, Py_ssize_t start, Py_ssize_t stop):
        """A copy of a range of the rows."""
        self.check_range(start, stop)
        cdef Rows rows = Rows(
            self.starts.data() + start, self.keys.data(), self.values.data(), NULL, stop - start
        )
        return copy_rows(&rows, Shape(0, self.width, 0))

    def votes(self, Py_ssize_t start, Py_ssize_t stop):
        """A copy of a range of the votes."""
        self.check_range(start, stop)
        votes = np.empty(stop - start)
        if stop > start:
            memcpy(cnp.PyArray_DATA(votes), self._votes.data() + start, votes.nbytes)
        return votes

    def set_vote(self, Py_ssize_t index, double vote):
        self.check_range(index, index + 1)
        self._votes[index] = vote

    def extend(self, Block rows not None, votes):
        """Add rows whose votes are known. A row's own importance multiplies its vote."""
        votes = np.ascontiguousarray(votes, np.float64).reshape(len(rows))
        cdef const double* vote = <double*>cnp.PyArray_DATA(votes)
        cdef Py_ssize_t index
        cdef Row row
        for index in range(rows.rows.count):
            row = row_at(&rows.rows, index)
            self.add(row, vote[index] * row.importance)
        self.width = max(self.width, rows.shape.width)

    # Steps 6 to 10 of Algorithm 1 (Huang et al. 2015). The toss depends only on the row's place in
    # the sample, so neither batch sizes nor saving can move it.
    def draw(
        self, Block rows not None, cnp.ndarray probabilities not None,
        cnp.ndarray guesses not None, bint trusts_guesses, Py_ssize_t start,
    ):
        """Add rows from `start` on until a coin asks for one's label.

        A row with no chance of being asked votes for its guess, if those are trusted. The others
        get no weight. Returns the asked row's index and the weight due to its label, or None.
        """
        check_array(probabilities, cnp.NPY_FLOAT64, rows.rows.count)
        check_array(guesses, cnp.NPY_INT8, rows.rows.count)
        cdef const double* probability = <double*>cnp.PyArray_DATA(probabilities)
        cdef const int8_t* guess = <int8_t*>cnp.PyArray_DATA(guesses)
        cdef Py_ssize_t index
        cdef Row row
        self.width = max(self.width, rows.shape.width)
        for index in range(max(start, 0), rows.rows.count):
            row = row_at(&rows.rows, index)
            if probability[index] == 0:
                self.add(row, trusts_guesses * guess[index] * row.importance)
            else:
                self.add(row, 0)
                if uniform(self.seed, self._votes.size()) < probability[index]:
                    return index, row.importance / probability[index]
        return None

    cdef int add(self, Row row, double vote) except -1:
        self.keys.insert(self.keys.end(), row.keys, row.keys + row.count)
        self.values.insert(self.values.end(), row.values, row.values + row.count)
        self.starts.push_back(self.keys.size())
        self._votes.push_back(vote)
        return 0

    cdef int check_range(self, Py_ssize_t start, Py_ssize_t stop) except -1:
        if not 0 <= start <= stop <= len(self):
            raise IndexError(f"rows {start} to {stop} of a sample of {len(self)}")
        return 0


cdef int check_array(cnp.ndarray array, int dtype, Py_ssize_t count) except -1:
    if not (
        cnp.PyArray_TYPE(array) == dtype
        and cnp.PyArray_ISCARRAY_RO(array)
        and cnp.PyArray_SIZE(array) == count
    ):
        raise ValueError(f"expected a contiguous {cnp.PyArray_DescrFromType(dtype)} for each row")
    return 0
