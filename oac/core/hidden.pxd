"""Labels that a replay holds face down, and turns over one by one as they are asked for."""

from libc.stdint cimport int32_t, int64_t, uint8_t

cdef struct HiddenLabels:
    const int32_t* codes  # one a row
    const int32_t* classes  # one a code: its class index, or −1 for no label
    uint8_t* told  # one a code
    int64_t answers


cdef inline int reveal(HiddenLabels* labels, Py_ssize_t row) noexcept nogil:
    cdef int32_t code = labels.codes[row]
    cdef int32_t label = labels.classes[code]
    labels.told[code] |= label >= 0
    labels.answers += label >= 0
    return label
