"""Run a kernel at the widest vector width that this processor has."""

cdef extern from "cpu.h" nogil:
    # vectorised(kernel, arguments...) calls a `noexcept nogil` function that returns Py_ssize_t.
    Py_ssize_t vectorised "oac_vectorised"(...) noexcept
    int vector_bits "oac_vector_bits"() noexcept
    # Cython defines these two in every module.
    bint likely(bint condition) noexcept
    bint unlikely(bint condition) noexcept
    void prefetch "oac_prefetch<3>"(const void* address) noexcept
    void prefetch_once "oac_prefetch<0>"(const void* address) noexcept  # spares the outer caches
