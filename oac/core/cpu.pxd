"""Run a kernel at the widest vector width that this processor has."""

cdef extern from "cpu.h" nogil:
    # vectorised(kernel, arguments...) calls a `noexcept nogil` function that returns Py_ssize_t.
    Py_ssize_t vectorised "oac_vectorised"(...) noexcept
    int vector_bits "oac_vector_bits"() noexcept
    bint unlikely(bint condition) noexcept  # Cython defines this in every module
    void prefetch "oac_prefetch"(const void* address) noexcept
