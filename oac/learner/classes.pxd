cimport cython


@cython.final
cdef class Classes:
    cdef readonly bint binary
    cdef readonly list values
    cdef readonly tuple given
    cdef dict index_of
    cdef list known_order

    cpdef int find(self, object label) except -2
    cpdef int admit(self, object label) except -1
