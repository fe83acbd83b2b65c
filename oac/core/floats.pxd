"""Single-precision functions without branches or library calls, so that they run in vector lanes
and give the same bits at every width."""

from libc.stdint cimport int32_t
from libc.string cimport memcpy

cdef extern from "<math.h>" nogil:
    float sqrtf(float)
    float fabsf(float)

# Cython writes every literal as a double, which would halve the width of a vector.
cdef extern from *:
    const float ZERO "0.0f"
    const float HALF "0.5f"
    const float ONE "1.0f"
    ctypedef float* Floats "float* __restrict__"
    ctypedef const float* ConstFloats "const float* __restrict__"

cdef enum:
    LANES = 16


cdef inline float lesser(float first, float second) noexcept nogil:
    return first if first < second else second


cdef inline float greater(float first, float second) noexcept nogil:
    return first if first > second else second


cdef inline float clipped(float value, float limit) noexcept nogil:
    return greater(lesser(value, limit), -limit)


# expm1(x) by its series; the relative error is below 3e-7 for |x| ≤ 0.35.
cdef inline float small_expm1(float x) noexcept nogil:
    cdef float square = x * x
    cdef float low = HALF + x * <float>(1.0 / 6)
    cdef float high = <float>(1.0 / 24) + x * <float>(1.0 / 120) + square * <float>(1.0 / 720)
    return x + square * low + square * square * high


# For |x| ≤ 87: x = n·ln 2 + r, and exp(x) = 2ⁿ·exp(r).
cdef inline float exp(float x) noexcept nogil:
    cdef float rounder = 12582912  # 1.5·2²³: adding it leaves the whole part in the low bits
    cdef float shifted = x * <float>1.4426950408889634 + rounder
    cdef float whole = shifted - rounder
    cdef float rest = x - whole * <float>0.693359375 + whole * <float>2.1219444005469057e-4
    cdef unsigned int bits
    cdef float power
    memcpy(&bits, &shifted, 4)
    bits = (bits + 127U) << 23
    memcpy(&power, &bits, 4)
    return power + power * small_expm1(rest)


# ln x within 0.006, for a starting guess: the bits of a float are nearly its logarithm.
cdef inline float rough_log(float x) noexcept nogil:
    cdef int32_t bits
    memcpy(&bits, &x, 4)
    cdef float fraction = <float>(bits & 0x7fffff) * <float>(1.0 / 8388608)
    cdef float bend = <float>0.346 * fraction * (ONE - fraction)
    return (<float>((bits >> 23) - 127) + fraction + bend) * <float>0.6931471805599453


# The order of the additions is fixed here, and not left to the vector width.
cdef inline float total(Floats parts) noexcept nogil:
    cdef Py_ssize_t lane
    cdef float[8] eights
    cdef float[4] fours
    for lane in range(8):
        eights[lane] = parts[lane] + parts[lane + 8]
    for lane in range(4):
        fours[lane] = eights[lane] + eights[lane + 4]
    return (fours[0] + fours[2]) + (fours[1] + fours[3])
