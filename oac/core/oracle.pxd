"""The classifier that predicts. Its vector lanes run across the features of a row."""

from oac.core.example cimport Example, Weight
from oac.core.floats cimport LANES, ONE, ZERO, ConstFloats, Floats, exp, fabsf, total
from oac.core.logistic cimport (
    boost,
    clipped_score,
    feature_rate,
    gentle_rise,
    is_gentle,
    pace,
    push,
    steep_rise,
    stride,
)

cdef struct Oracle:
    double importance_total, length_total
    float rate


# Fills in each feature's rate for this boost, and returns Σ unit·rate.
cdef inline float set_rates(
    Floats rates, ConstFloats units, ConstFloats squares, Py_ssize_t vectors, float boosted
) noexcept nogil:
    cdef float[LANES] sums
    cdef Py_ssize_t vector, lane, at
    for lane in range(LANES):
        sums[lane] = ZERO
    for vector in range(vectors):
        for lane in range(LANES):
            at = vector * LANES + lane
            rates[at] = feature_rate(units[at], squares[at] + boosted * (units[at] * units[at]))
            sums[lane] += units[at] * rates[at]
    return total(sums)


# The reach that learning the label against the prediction would have, with importance 1.
cdef inline float contrary_reach(const Oracle* oracle, Example* example) noexcept nogil:
    cdef float boosted = boost(exp(-fabsf(clipped_score(example.score))), ONE)
    cdef float paced = pace(oracle.importance_total + 1, oracle.length_total + example.length)
    return paced * set_rates(example.rates, example.units, example.squares, example.vectors, boosted)


cdef inline void learn(
    Oracle* oracle, Weight* weights, Example* example, float label, float importance
) noexcept nogil:
    cdef float margin = label * clipped_score(example.score)
    cdef float odds = exp(margin)
    cdef float boosted = boost(odds, importance)
    oracle.importance_total += importance
    oracle.length_total += <double>importance * example.length
    cdef float paced = pace(oracle.importance_total, oracle.length_total)
    cdef float reach = paced * set_rates(
        example.rates, example.units, example.squares, example.vectors, boosted
    )
    cdef float pushed = push(oracle.rate, importance, reach), rise
    if is_gentle(odds, pushed):
        rise = gentle_rise(odds, pushed)
    else:
        rise = steep_rise(margin, odds, pushed)
    move(
        example.weights, example.squares, example.units, example.rates, example.vectors, boosted,
        stride(label, rise, paced, reach),
    )
    store(weights, example)


cdef inline void move(
    Floats weights, Floats squares, ConstFloats units, ConstFloats rates, Py_ssize_t vectors,
    float boosted, float step,
) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(vectors * LANES):
        squares[at] += boosted * (units[at] * units[at])
        weights[at] += step * rates[at]


cdef inline void store(Weight* weights, const Example* example) noexcept nogil:
    cdef Example source = example[0]
    cdef Weight* stored
    cdef Py_ssize_t at
    for at in range(source.count):
        stored = weights + source.slots[at]
        stored.weight = source.weights[at]
        stored.squares = source.squares[at]
        stored.scale = source.scales[at]
