"""Exact searches over decision stumps, on columns that are sorted once.

A stump gives its sign to values above its threshold. With a vote v = y·w for each row, its score
Σ v·h(x) is the total weight less twice the weight of its mistakes, so the best stump scores most.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport binary_search, lower_bound, sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from oac.core.block cimport Block, Row, row_at

import numpy as np

from oac.core.slots import Slots

cnp.import_array()

cdef uint32_t SIGN_BIT = 0x80000000U


# An entry holds a value above its row's index, with the bits arranged to sort as the values do.
cdef inline uint64_t entry_of(float value, Py_ssize_t row) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, &value, 4)
    return <uint64_t>(~bits if bits & SIGN_BIT else bits | SIGN_BIT) << 32 | row


cdef inline float value_of(uint64_t entry) noexcept nogil:
    cdef uint32_t bits = entry >> 32
    cdef float value
    bits = bits ^ SIGN_BIT if bits & SIGN_BIT else ~bits
    memcpy(&value, &bits, 4)
    return value


# The gaps between a column's values: gap i runs from edges[i] to edges[i + 1], and a threshold in
# it scores sign·scores[i]. The first and last edges are −∞ and +∞.
cdef struct Gaps:
    float* edges
    double* scores
    Py_ssize_t count


@cython.final
cdef class SortedColumns:
    """Tidy rows, by column. Zeros are not stored, so sparse rows cost only what they hold."""

    cdef readonly cnp.ndarray keys  # rising, so that ties do not depend on how rows were written
    cdef cnp.ndarray entries
    cdef vector[int64_t] starts
    cdef Py_ssize_t row_count

    # The votes being searched, and the gaps of the column last swept.
    cdef const double* votes
    cdef double total
    cdef Py_ssize_t voters
    cdef vector[float] edges
    cdef vector[double] scores

    def __cinit__(self, Block rows not None):
        self.row_count = rows.rows.count
        if self.row_count >> 32:
            raise OverflowError(f"stumps take fewer than 2³² rows, got {self.row_count}")
        slots = Slots()
        entry_slots = slots.look_up(rows.keys, add=True)
        order = np.argsort(slots.keys())
        self.keys = slots.keys()[order]
        counts = np.bincount(entry_slots, minlength=len(order))[order]
        self.starts = [0, *np.cumsum(counts).tolist()]
        self.entries = np.empty(len(entry_slots), np.uint64)
        self.edges.resize(counts.max(initial=0) + 3)
        self.scores.resize(self.edges.size())

        cdef vector[int64_t] next_free = vector[int64_t](len(order))
        cdef const int32_t* slot = <int32_t*>cnp.PyArray_DATA(entry_slots)
        cdef uint64_t* entries = <uint64_t*>cnp.PyArray_DATA(self.entries)
        cdef Py_ssize_t feature, index, at
        cdef Row row
        for feature, index in enumerate(order.tolist()):
            next_free[index] = self.starts[feature]
        with nogil:
            for index in range(self.row_count):
                row = row_at(&rows.rows, index)
                for at in range(row.count):
                    entries[next_free[slot[at]]] = entry_of(row.values[at], index)
                    next_free[slot[at]] += 1
                slot += row.count
        for feature in np.flatnonzero(counts > 1).tolist():
            self.entries[self.starts[feature]:self.starts[feature + 1]].sort()

    def best(self, votes):
        """The key, threshold and sign of the best stump. Ties go to the lowest key and cut."""
        votes = self.hold(votes)
        cdef double top = self.total, threshold = -INFINITY
        cdef uint32_t key = 0
        cdef const uint32_t* keys = <uint32_t*>cnp.PyArray_DATA(self.keys)
        cdef Py_ssize_t feature, gap
        cdef Gaps gaps
        with nogil:
            for feature in range(<Py_ssize_t>self.starts.size() - 1):
                gaps = self.sweep(feature)
                for gap in range(1, gaps.count - 1):  # the outer gaps are the constants
                    if fabs(gaps.scores[gap]) > fabs(top):
                        top, key = gaps.scores[gap], keys[feature]
                        threshold = (<double>gaps.edges[gap] + gaps.edges[gap + 1]) / 2
        return key, threshold, 1 if top > 0 else -1

    cdef cnp.ndarray hold(self, votes):
        """Make these the votes to sweep; the caller keeps the result alive."""
        cdef cnp.ndarray array = np.ascontiguousarray(votes, np.float64).reshape(self.row_count)
        self.votes = <double*>cnp.PyArray_DATA(array)
        self.total, self.voters = array.sum(), np.count_nonzero(array)
        return array

    # Rows without a vote make no edge, which puts a threshold midway between rows that have one.
    cdef Gaps sweep(self, Py_ssize_t feature) noexcept nogil:
        cdef const uint64_t* entries = <uint64_t*>cnp.PyArray_DATA(self.entries)
        cdef Gaps gaps = Gaps(self.edges.data(), self.scores.data(), 1)
        cdef Py_ssize_t at, negative_gaps = 1, voters = 0
        cdef double vote, score = self.total
        cdef float value, edge = -INFINITY
        gaps.edges[0], gaps.scores[0] = edge, score
        for at in range(self.starts[feature], self.starts[feature + 1]):
            vote = self.votes[<uint32_t>entries[at]]
            if vote:
                value = value_of(entries[at])
                gaps.count += value != edge
                edge, score = value, score - 2 * vote
                gaps.edges[gaps.count - 1], gaps.scores[gaps.count - 1] = edge, score
                voters += 1
                if value < 0:
                    negative_gaps = gaps.count
        if voters < self.voters:
            insert_zeros(&gaps, negative_gaps, -self.total - score)
        gaps.edges[gaps.count] = INFINITY
        return gaps


cdef inline void insert_zeros(Gaps* gaps, Py_ssize_t place, double shift) noexcept nogil:
    """Add the edge at 0 for the rows that lack the feature; their votes shift the later scores."""
    cdef Py_ssize_t gap
    for gap in range(gaps.count, place - 1, -1):
        gaps.edges[gap], gaps.scores[gap] = gaps.edges[gap - 1], gaps.scores[gap - 1] + shift
    gaps.edges[place] = 0
    gaps.count += 1


@cython.final
cdef class Staircases:
    """The least regret at which a stump gives a label to a row, with no fit.

    A stump gives a value its sign from any gap that starts below the value, and the other label
    from any gap that ends above it. So each feature and label has two staircases of running minima,
    climbed from either end. They omit regrets above `most`, and end at the first within `enough`.
    """

    cdef vector[uint32_t] keys
    cdef vector[int64_t] starts  # of the staircases, by feature, then label, then end
    cdef vector[float] edges  # negated in the staircases that are climbed from the top
    cdef vector[double] regrets
    cdef double[2] constants  # the regret of giving every row the label
    cdef vector[pair[double, uint32_t]] at_zero[2]  # each feature's regret at 0, least first
    cdef double top, scale, enough, most

    def __cinit__(self, SortedColumns columns not None, votes, double enough, double most):
        votes = columns.hold(votes)
        self.keys, self.enough, self.most = columns.keys.tolist(), enough, most
        self.top, self.scale = fabs(columns.total), 0.5 / max(columns.row_count, 1)
        cdef Py_ssize_t feature, gap, label, features = self.keys.size()
        cdef Gaps gaps
        cdef double regret
        for feature in range(features):
            gaps = columns.sweep(feature)
            for gap in range(gaps.count):
                self.top = max(self.top, fabs(gaps.scores[gap]))
        self.starts.push_back(0)
        for feature in range(features):
            gaps = columns.sweep(feature)
            for label in range(2):
                self.add_staircase(gaps, 2 * label - 1, False)
                self.add_staircase(gaps, 1 - 2 * label, True)
                regret = self.regret_at(feature, label, 0)
                self.at_zero[label].push_back(pair[double, uint32_t](regret, self.keys[feature]))
        for label in range(2):
            self.constants[label] = self.regret_of((2 * label - 1) * columns.total)
            sort(self.at_zero[label].begin(), self.at_zero[label].end())

    def regrets_against(self, Block rows not None, guesses):
        """For each tidy row, the least regret of a stump that contradicts its guess."""
        guesses = np.ascontiguousarray(guesses, np.int8).reshape(rows.rows.count)
        regrets = np.empty(rows.rows.count)
        cdef const signed char* guess = <signed char*>cnp.PyArray_DATA(guesses)
        cdef double* out = <double*>cnp.PyArray_DATA(regrets)
        cdef Py_ssize_t index
        with nogil:
            for index in range(rows.rows.count):
                out[index] = self.least_regret(row_at(&rows.rows, index), guess[index] < 0)
        return regrets

    cdef inline double regret_of(self, double score) noexcept nogil:
        return (self.top - score) * self.scale

    cdef int add_staircase(self, Gaps gaps, int sign, bint from_top) except -1:
        cdef double regret, least = INFINITY
        cdef Py_ssize_t step, gap
        for step in range(gaps.count):
            gap = gaps.count - 1 - step if from_top else step
            regret = self.regret_of(sign * gaps.scores[gap])
            if regret < least and regret <= self.most:
                least = regret
                self.edges.push_back(-gaps.edges[gap + 1] if from_top else gaps.edges[gap])
                self.regrets.push_back(regret)
                if regret <= self.enough:
                    break
        self.starts.push_back(self.edges.size())
        return 0

    cdef inline double climb(self, Py_ssize_t staircase, float value) noexcept nogil:
        cdef float* first = self.edges.data() + self.starts[staircase]
        cdef float* step = lower_bound(first, self.edges.data() + self.starts[staircase + 1], value)
        return INFINITY if step == first else self.regrets[step - 1 - self.edges.data()]

    cdef inline double regret_at(self, Py_ssize_t feature, int label, float value) noexcept nogil:
        cdef Py_ssize_t staircase = 4 * feature + 2 * label
        return min(self.climb(staircase, value), self.climb(staircase + 1, -value))

    cdef double least_regret(self, Row row, int label) noexcept nogil:
        cdef double least = self.constants[label]
        cdef uint32_t* key = self.keys.data()
        cdef uint32_t* end = key + self.keys.size()
        cdef Py_ssize_t at
        cdef pair[double, uint32_t] absent
        for at in range(row.count):
            if least <= self.enough:
                return least
            if key == end or key[0] != row.keys[at]:
                key = lower_bound(key, end, row.keys[at])
            if key != end and key[0] == row.keys[at]:
                least = min(least, self.regret_at(key - self.keys.data(), label, row.values[at]))
                key += 1
            else:  # a new feature sets this row apart from all others, which get either label
                least = min(least, self.constants[1 - label])
        for absent in self.at_zero[label]:
            if absent.first >= least:
                break
            if not binary_search(row.keys, row.keys + row.count, absent.second):
                return absent.first
        return least
