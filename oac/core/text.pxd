from libc.stdint cimport uint32_t

from oac.core.builder cimport Builder


cdef int add_text(
    Builder builder, uint32_t column, const char* text, Py_ssize_t length, bint subwords
) except -1 nogil
