"""The fitted model: a linear softmax on columns, words, topics and bumps, blended with a forest.

    score = (1 − s) · W · features + s · ln(share of the trees' votes + 0.03)
"""

cimport cython
from libc.math cimport logf
from libc.string cimport memcpy

from oac.auto.columns cimport read_columns
from oac.auto.forest cimport add_votes
from oac.auto.kernel cimport read_bumps
from oac.auto.softmax cimport Features, move, newton_step, one_hot, outputs_for, score
from oac.auto.vectors cimport argmax, decay, dot, floats, integers, multiply
from oac.auto.words cimport read_topics, read_words
from oac.core.block cimport Block, Row, row_at
from oac.core.cpu cimport vectorised
from oac.core.floats cimport greater

import numpy as np

from oac.auto.arrays import checked, prefixed, section
from oac.errors import InputError

VOTE_FLOOR = 0.03
PARTS = ("columns", "words", "kernel", "forest")


@cython.final
cdef class Model:
    """Scores rows, one thread at a time.

    The three variances say how far `learn` may move each weight: a diagonal for the plain dense
    features and for the words, and a matrix for the bumps. A model without them only predicts.
    """

    def __init__(
        self, Columns columns not None, Words words not None, Kernel kernel not None,
        Forest forest not None, *, dense, sparse, forest_share, plain_variance=None,
        word_variance=None, bump_variance=None,
    ):
        self.columns, self.words, self.kernel, self.forest = columns, words, kernel, forest
        cdef Py_ssize_t plain = 1 + len(columns) + words.lexicon.topics, bumps = kernel.bumps.width
        cdef Py_ssize_t classes = max(len(dense), 2), outputs = outputs_for(classes)
        if kernel.bumps.inputs != len(columns):
            raise InputError("its kernel does not match its columns")
        self.own = {
            "dense": checked(dense, outputs, plain + bumps),
            "sparse": checked(sparse, len(words), outputs),
            "forest_share": checked(forest_share),
        }
        if plain_variance is not None:
            self.own["plain_variance"] = checked(plain_variance, plain)
            self.own["word_variance"] = checked(word_variance, len(words))
            self.own["bump_variance"] = checked(bump_variance, bumps, bumps)
        share = float(self.own["forest_share"])
        vote_scores = share * np.log(np.linspace(0, 1, len(forest) + 1) + VOTE_FLOOR)
        self.memory = [
            vote_scores.astype(np.float32),
            np.ones(plain + bumps, np.float32),
            np.zeros(3 * classes, np.float32),
            np.zeros(plain + bumps + len(words), np.float32),
            np.zeros(classes, np.int32),
            words.make_bag(&self.scorer.bag),
        ]
        cdef Scorer* scorer = &self.scorer
        scorer.scaling, scorer.lexicon = &columns.scaling, &words.lexicon
        scorer.bumps, scorer.trees = &kernel.bumps, &forest.trees
        scorer.weights = Weights(
            floats(self.own["dense"]), floats(self.own["sparse"]), plain + bumps, classes, outputs
        )
        scorer.linear_share, scorer.plain = 1 - share, plain
        scorer.vote_scores, scorer.dense = floats(self.memory[0]), floats(self.memory[1])
        scorer.scores, scorer.scratch = floats(self.memory[2]), floats(self.memory[3])
        scorer.votes = integers(self.memory[4])

    def to_arrays(self, bint exporting):
        own = {
            name: array.copy()
            for name, array in self.own.items()
            if not (exporting and name.endswith("variance"))
        }
        arrays = prefixed("own", own)
        for part in PARTS:
            arrays |= prefixed(part, getattr(self, part).arrays)
        return arrays

    @staticmethod
    def from_arrays(arrays):
        columns = Columns(**section("columns", arrays))
        words = Words(columns.slots, **section("words", arrays))
        own = section("own", arrays)
        forest = Forest(
            **section("forest", arrays),
            width=len(columns) + len(words.arrays["origin"]),
            classes=max(len(own["dense"]), 2),
        )
        return Model(columns, words, Kernel(**section("kernel", arrays)), forest, **own)

    @property
    def classes(self):
        return self.scorer.weights.classes

    def scores(self, Block block not None):
        """Log probabilities, but for a constant in each row, before calibration."""
        cdef Py_ssize_t at, classes = self.classes
        result = np.empty((len(block), classes), np.float32)
        cdef float* out = floats(result)
        with nogil:
            for at in range(block.rows.count):
                memcpy(out + at * classes, self.score_row(row_at(&block.rows, at)), 4 * classes)
        return result

    def priorities(self, Block block not None, Py_ssize_t wanted):
        """How much each row's label is worth; see `priority_of`."""
        result = np.empty(len(block), np.float32)
        cdef float* out = floats(result)
        cdef Py_ssize_t at
        with nogil:
            for at in range(block.rows.count):
                out[at] = self.priority_of(row_at(&block.rows, at), wanted)
        return result

    def learn(self, Block block not None, Py_ssize_t label):
        """Count the label of the block's one row at once, by a Newton step on the linear part."""
        if len(block) != 1 or not 0 <= label < self.classes:
            raise IndexError(f"expected one row, and a class below {self.classes}")
        cdef Row row = row_at(&block.rows, 0)
        cdef float* plain = floats(self.own["plain_variance"])
        cdef float* words = floats(self.own["word_variance"])
        cdef float* bumps = floats(self.own["bump_variance"])
        vectorised(learn_row, &self.scorer, row, label, plain, words, bumps)

    cdef const float* score_row(self, Row row) noexcept nogil:
        vectorised(blend, &self.scorer, row)
        return self.scorer.scores

    cdef int predict_row(self, Row row, Py_ssize_t classes) noexcept nogil:
        """The likeliest of the first `classes` classes."""
        return argmax(self.score_row(row), min(classes, self.scorer.weights.classes))

    cdef float priority_of(self, Row row, Py_ssize_t wanted) noexcept nogil:
        """The log odds of the class `wanted`; if that is −1, the second best class's log odds
        against the best."""
        cdef const float* scores = self.score_row(row)
        cdef Py_ssize_t at, classes = self.scorer.weights.classes
        cdef bint is_finding = 0 <= wanted < classes
        cdef Py_ssize_t best = wanted if is_finding else argmax(scores, classes)
        cdef float rival = -1e30, mass = 0
        for at in range(classes):
            if at != best:
                rival = greater(rival, scores[at])
        if not is_finding:
            return rival - scores[best]
        for at in range(classes):
            if at != best:
                mass += decay(scores[at] - rival)
        return scores[best] - rival - logf(mass)


cdef inline Features read(Scorer* scorer, Row row) noexcept nogil:
    cdef float* columns = scorer.dense + 1
    read_columns(scorer.scaling, row, columns)
    read_words(scorer.lexicon, row, &scorer.bag)
    read_topics(scorer.lexicon, &scorer.bag, columns + scorer.scaling.width)
    read_bumps(scorer.bumps, columns, scorer.scratch, scorer.dense + scorer.plain)
    return Features(scorer.dense, scorer.bag.slots, scorer.bag.values, scorer.bag.size)


cdef Py_ssize_t blend(Scorer* scorer, Row row) noexcept nogil:
    cdef Py_ssize_t at
    score(&scorer.weights, read(scorer, row), scorer.scores)
    add_votes(scorer.trees, scorer.dense + 1, scorer.votes)
    for at in range(scorer.weights.classes):
        scorer.scores[at] *= scorer.linear_share
        scorer.scores[at] += scorer.vote_scores[scorer.votes[at]]
        scorer.votes[at] = 0
    return 0


# With Σ the weights' variance, W moves along Σ·x, and the row's own scores by v = xᵀΣx a unit.
cdef Py_ssize_t learn_row(
    Scorer* scorer, Row row, Py_ssize_t label, const float* plain_variance,
    const float* word_variance, const float* bump_variance,
) noexcept nogil:
    cdef Features features = read(scorer, row), direction = features
    cdef Py_ssize_t at, width = scorer.weights.width, classes = scorer.weights.classes
    cdef Py_ssize_t plain = scorer.plain
    cdef float* along = scorer.scratch
    for at in range(plain):
        along[at] = plain_variance[at] * features.dense[at]
    multiply(features.dense + plain, bump_variance, width - plain, width - plain, along + plain)
    for at in range(features.words):
        along[width + at] = word_variance[features.slots[at]] * features.values[at]
    direction.dense, direction.values = along, along + width
    cdef float variance = dot(along, features.dense, width)
    variance += dot(direction.values, features.values, features.words)
    cdef float* steps = scorer.scores
    score(&scorer.weights, features, steps)
    one_hot(steps + classes, label, classes)
    newton_step(steps, steps + classes, variance, classes, steps + 2 * classes)
    move(&scorer.weights, direction, steps)
    return 0
