"""Fit a model from scratch. The result depends only on the basis, the examples and the seed.

The linear part has a unit Gaussian prior on features that come in blocks, so a block's length in a
typical row says how far that block is expected to move the log odds.
"""

import numpy as np

from oac.auto.arrays import TILE, Floats, tiled
from oac.auto.basis import Basis, with_words_of
from oac.auto.centres import fit_kernel
from oac.auto.forest import Forest, grow_forest
from oac.auto.kernel import Kernel, invert_lower
from oac.auto.labelled import Examples
from oac.auto.model import Model
from oac.auto.solver import fit_softmax
from oac.core.block import Block

CONSTANT_LENGTH = 2.0
TEXT_CONSTANT = 1.5
COLUMNS_LENGTH = 2.0
WIDTH_POWER = 0.1
BUMPS_LENGTH = 2.0
WORDS_LENGTH = 4.0
TOPICS_LENGTH = 3.0
GROWTH = 0.125
WORD_GROWTH = 0.25
CLASS_POWER = 0.25
TREES = 32
TRIES = 1.0
FOREST_SHARE = 0.3
RELEVANCE_LABELS = 100
RELEVANCE_POWER = 1.0
LINEAR_RELEVANCE = 0.0
TOLERANCE = 0.02
EPOCHS = 60
DAMPING = 0.5


def fit_model(basis: Basis, examples: Examples, seed: int) -> Model:
    random = np.random.default_rng([seed, len(examples)])
    words = with_words_of(examples.block, basis)
    columns = basis.columns.read(examples.block)
    bags, topics = words.read(examples.block)
    forest, relevance = _fit_forest(columns, topics, examples, random)
    kernel = fit_kernel(columns, basis.table, relevance, random)

    # More labels, and more classes, can support a bolder model.
    labels = examples.weights.sum().clip(1) / 50
    boldness = labels**GROWTH * (examples.classes / 2) ** CLASS_POWER
    if examples.classes > 2:
        boldness *= 0.75
    spread = max(float((basis.table.var(axis=0) * relevance**LINEAR_RELEVANCE).sum()), 1)
    scales = np.concatenate(
        [
            [CONSTANT_LENGTH if columns.size else TEXT_CONSTANT],
            relevance ** (LINEAR_RELEVANCE / 2)
            * (boldness * COLUMNS_LENGTH * columns.shape[1] ** WIDTH_POWER / np.sqrt(spread)),
            np.full(topics.shape[1], TOPICS_LENGTH * boldness / labels**GROWTH),
        ]
    ).astype(np.float32)
    word_scale = np.float32(WORDS_LENGTH * boldness * labels ** (WORD_GROWTH - GROWTH))
    whitening = _whitening(kernel) * np.float32(BUMPS_LENGTH * boldness)
    plain = np.hstack([np.ones((len(examples), 1), np.float32), columns, topics]) * scales
    dense = np.hstack([plain, kernel.read(columns) @ whitening.T])
    bags = Block(bags.starts, bags.keys, bags.values * word_scale)
    weights, word_weights, fitted = fit_softmax(
        dense,
        bags,
        examples.labels,
        examples.weights,
        words=len(words),
        classes=examples.classes,
        tolerance=TOLERANCE,
        most_epochs=EPOCHS,
        seed=int(random.integers(2**63)),
    )

    # Laplace's approximation to each weight's variance, taken alone: 1 / (1 + Σ p(1 − p) · x²)
    curvature = examples.weights * (fitted * (1 - fitted)).mean(axis=1)
    variance = DAMPING / (1 + np.einsum("i,ij,ij->j", curvature, dense, dense))
    word_curvature = np.repeat(curvature, np.diff(bags.starts)) * bags.values**2
    word_variance = DAMPING / (1 + np.bincount(bags.keys, word_curvature, len(words)))

    # The scales and the whitening fold into the weights, so that scoring needs neither.
    split, unfold = len(scales), tiled(whitening)
    return Model(
        basis.columns,
        words,
        kernel,
        forest,
        dense=np.hstack([weights[:, :split] * scales, weights[:, split:] @ unfold]),
        sparse=word_weights * word_scale,
        forest_share=FOREST_SHARE if len(forest) else 0.0,
        plain_variance=variance[:split] * scales**2,
        word_variance=word_variance * word_scale**2,
        bump_variance=(unfold.T * variance[split:]) @ unfold,
    )


def _fit_forest(
    columns: Floats, topics: Floats, examples: Examples, random: np.random.Generator
) -> tuple[Forest, Floats]:
    """A forest, and each column's relevance: near 1 while labels are few, and 1 on average."""
    width = columns.shape[1]
    forest, gains = grow_forest(
        np.hstack([columns, topics]),
        examples.labels,
        examples.weights,
        classes=examples.classes,
        trees=TREES if width else 0,
        tries=int(np.clip(TRIES * np.sqrt(width) + 0.5, 2, TILE // 2)),
        seed=int(random.integers(2**63)),
    )
    gains = gains[:width].clip(0) ** RELEVANCE_POWER + 1e-9
    trust = min(len(examples) / (len(examples) + RELEVANCE_LABELS), 0.97)
    return forest, (1 - trust + trust * width * gains / gains.sum()).astype(np.float32)


def _whitening(kernel: Kernel) -> Floats:
    """Nyström's map: bumps times its transpose have the kernel as their inner product."""
    gram = kernel.read(kernel.arrays["centres"]).astype(np.float64)
    gram[np.diag_indices_from(gram)] += 2e-3
    try:
        return invert_lower(np.linalg.cholesky(gram))
    except np.linalg.LinAlgError:  # rounding, among centres far out that nearly coincide
        gram[np.diag_indices_from(gram)] += 1
        return invert_lower(np.linalg.cholesky(gram))
