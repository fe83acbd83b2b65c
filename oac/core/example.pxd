"""The row in hand: its features merged, and the oracle's state for them side by side."""

from libc.stdint cimport int32_t, uint32_t

from oac.core.block cimport Row
from oac.core.floats cimport (
    LANES,
    ONE,
    ZERO,
    ConstFloats,
    Floats,
    clipped,
    fabsf,
    greater,
    total,
)
from oac.core.keys cimport NUMBER
from oac.core.slots cimport Index, claim

cdef struct Weight:
    float weight
    float squares
    float scale
    uint32_t place  # where the feature last stood in an example; this finds repeated keys

cdef struct Table:
    Index* index
    Weight* weights  # by slot; slot 0 is the constant feature
    uint32_t name_mask  # names share this many buckets, so the table stays bounded

# The arrays are padded with zeros to a whole number of vectors.
cdef struct Example:
    Py_ssize_t count, vectors
    int32_t* slots
    float* values
    float* weights
    float* squares
    float* scales
    float* old_units  # by the scales before this row, which the scores use
    float* units  # by the scales grown to fit it, which learning uses
    float* shrinks  # what that growth multiplies `squares` by
    float* rates
    float score, length
    bint grew

cdef enum:
    EXAMPLE_ARRAYS = 9


cdef inline uint32_t folded(uint32_t key, uint32_t name_mask) noexcept nogil:
    return key if key < NUMBER else NUMBER | key & name_mask


cdef inline bint is_present(float value) noexcept nogil:
    return fabsf(value) >= <float>1e-37  # not zero, denormal or missing


cdef inline void load(Example* example, Table* table, Row row) noexcept nogil:
    gather(example, table, row)
    measure(
        example, example.values, example.weights, example.squares, example.scales,
        example.old_units, example.units, example.shrinks,
    )


cdef inline void gather(Example* example, Table* table, Row row) noexcept nogil:
    cdef Example into = example[0]  # a local copy stays in registers
    cdef Index index = table.index[0]
    cdef Weight* weights = table.weights
    cdef uint32_t name_mask = table.name_mask
    cdef Py_ssize_t at, place, count = 1
    cdef int32_t slot
    cdef float value
    put(&into, 0, 0, ONE, weights)
    for at in range(row.count):
        value = row.values[at]
        if not is_present(value):
            continue
        slot = claim(&index, folded(row.keys[at], name_mask))
        place = weights[slot].place
        if (into.slots[place] == slot) & (place < count):
            value = clipped(into.values[place] + value, <float>3.4e38)
            into.values[place] = value if is_present(value) else ZERO
        else:
            put(&into, count, slot, value, weights + slot)
            count += 1
    for at in range(count, count + LANES):
        into.values[at] = ZERO
        into.weights[at] = ZERO
        into.squares[at] = ZERO
        into.scales[at] = ZERO
    table.index.size = index.size
    example.count, example.vectors = count, (count + LANES - 1) // LANES


cdef inline void put(
    Example* example, Py_ssize_t place, int32_t slot, float value, Weight* stored
) noexcept nogil:
    example.slots[place] = slot
    example.values[place] = value
    example.weights[place] = stored.weight
    example.squares[place] = stored.squares
    example.scales[place] = stored.scale
    stored.place = place


# Takes the score, then grows the example's copy of the scales. The table is left as it was.
cdef inline void measure(
    Example* example, ConstFloats values, ConstFloats weights, Floats squares, Floats scales,
    Floats old_units, Floats units, Floats shrinks,
) noexcept nogil:
    cdef float[LANES] scores, lengths, growths
    cdef Py_ssize_t vector, lane, at
    cdef float value, old, scale, unit, ratio, tiny = 1e-37
    for lane in range(LANES):
        scores[lane] = lengths[lane] = growths[lane] = ZERO
    for vector in range(example.vectors):
        for lane in range(LANES):
            at = vector * LANES + lane
            value, old = values[at], scales[at]
            scale = greater(old, fabsf(value))
            unit = flushed(value / greater(scale, tiny))
            ratio = old / scale if old > ZERO else ONE
            old_units[at] = flushed(clipped(value / old, <float>1e18)) if old > ZERO else ZERO
            units[at] = unit
            scales[at] = scale
            shrinks[at] = ratio * ratio
            squares[at] *= ratio * ratio
            scores[lane] += weights[at] * old_units[at]
            lengths[lane] += unit * unit
            growths[lane] += ONE - ratio
    example.score, example.length = total(scores), total(lengths)
    example.grew = total(growths) > ZERO


# Denormal products cost far more time than such small units are worth.
cdef inline float flushed(float unit) noexcept nogil:
    return unit if fabsf(unit) >= <float>1e-12 else ZERO
