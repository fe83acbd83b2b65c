cimport cython
from libc.stdint cimport int32_t

from oac.auto.columns cimport Columns, Scaling
from oac.auto.forest cimport Forest, Trees
from oac.auto.kernel cimport Bumps, Kernel
from oac.auto.softmax cimport Weights
from oac.auto.words cimport Bag, Lexicon, Words
from oac.core.block cimport Row

cdef struct Scorer:
    const Scaling* scaling
    const Lexicon* lexicon
    const Bumps* bumps
    const Trees* trees
    Weights weights
    float linear_share
    const float* vote_scores  # what each number of votes adds to a class's score
    Py_ssize_t plain  # the dense features before the bumps: 1, the columns and the topics
    # The latest row, and room to work on it:
    float* dense
    Bag bag
    float* scores
    float* scratch
    int32_t* votes


@cython.final
cdef class Model:
    cdef Scorer scorer
    cdef readonly Columns columns
    cdef readonly Words words
    cdef readonly Kernel kernel
    cdef readonly Forest forest
    cdef readonly dict own
    cdef list memory

    cdef const float* score_row(self, Row row) noexcept nogil
    cdef int predict_row(self, Row row, Py_ssize_t classes) noexcept nogil
    cdef float priority_of(self, Row row, Py_ssize_t wanted) noexcept nogil
