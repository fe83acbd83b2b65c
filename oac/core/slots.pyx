"""Number feature keys 0, 1, 2, … as they first appear, so that tables of weights stay compact."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

import numpy as np

cnp.import_array()


@cython.final
cdef class Slots:
    def __cinit__(self):
        self.reserve(16)

    def __len__(self):
        return self.index.size

    cdef int reserve(self, Py_ssize_t more) except -1 nogil:
        """Make room for `more` new keys, keeping the table at most half full."""
        cdef size_t capacity = max(self.storage.size(), 1U)
        while capacity < <size_t>(2 * (self.index.size + more)):
            capacity *= 2
        if capacity == self.storage.size():
            return 0
        cdef vector[Entry] by_slot, larger
        cdef Entry entry
        by_slot.resize(self.index.size)
        larger.resize(capacity, Entry(0xffffffffU, -1))
        for entry in self.storage:
            if entry.slot >= 0:
                by_slot[entry.slot] = entry
        for entry in by_slot:  # early keys are the common ones, and so get the first probe
            probe(larger.data(), capacity - 1, entry.key)[0] = entry
        self.storage.swap(larger)
        self.index.entries = self.storage.data()
        self.index.mask = capacity - 1
        return 0

    def keys(self):
        """The keys in the order of their slots."""
        keys = np.empty(self.index.size, np.uint32)
        cdef uint32_t* out = <uint32_t*>cnp.PyArray_DATA(keys)
        cdef Entry entry
        for entry in self.storage:
            if entry.slot >= 0:
                out[entry.slot] = entry.key
        return keys

    def look_up(self, keys, bint add=False):
        """Each key's slot. An unknown key gets the next slot with `add`, and otherwise −1."""
        keys = np.ascontiguousarray(keys, np.uint32)
        slots = np.empty(keys.size, np.int32)
        cdef const uint32_t* given = <uint32_t*>cnp.PyArray_DATA(keys)
        cdef int32_t* out = <int32_t*>cnp.PyArray_DATA(slots)
        cdef Py_ssize_t at
        for at in range(len(slots)):
            out[at] = find(&self.index, given[at])
            if add and out[at] < 0:
                self.reserve(1)
                out[at] = claim(&self.index, given[at])
        return slots
