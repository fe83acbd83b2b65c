"""Fit a model from scratch. The result depends only on the basis, the examples and the seed."""

import numpy as np

from oac.auto.arrays import Floats, tiled
from oac.auto.basis import Basis, with_words_of
from oac.auto.centres import fit_kernel, whitening_of
from oac.auto.forest import Forest, grow_forest
from oac.auto.labelled import Examples
from oac.auto.linear import Design, Part, fit_linear
from oac.auto.model import Model

TREES = 32
MOST_TRIES = 32
FOREST_SHARE = 0.4
MOST_FOREST_SHARE = 0.5
RELEVANCE_LABELS = 100  # at this many labels, the forest's view of the columns counts half
CONSTANT_LENGTH = 2.0
TEXT_CONSTANT = 1.5
COLUMNS_LENGTH = 2.0
BUMPS_LENGTH = 3.0
WORDS_LENGTH = 5.5
TOPICS_LENGTH = 3.0
EMBEDDING_LENGTH = 4.0
GROWTH = 0.125
WORD_GROWTH = 0.25
CLASS_POWER = 0.25
BESIDE = 0.5
TIE = 2
MANY = 1.5
TRIES = 1


def fit_model(basis: Basis, examples: Examples, seed: int) -> Model:
    random = np.random.default_rng([seed, len(examples)])
    words = with_words_of(examples.block, basis)
    columns = basis.columns.read(examples.block)
    bags, topics = words.read(examples.block)
    forest, relevance = _fit_forest(basis, np.hstack([columns, topics]), examples, random)
    kernel = fit_kernel(basis, columns, relevance, random)
    whitening = whitening_of(kernel)
    blocks = {
        Part.CONSTANT: np.ones((len(examples), 1), np.float32),
        Part.COLUMNS: columns,
        Part.TOPICS: topics,
        Part.BUMPS: kernel.read(columns) @ whitening.T,
    }
    parts = np.repeat(list(blocks), [block.shape[1] for block in blocks.values()])
    parts[1 + np.flatnonzero(basis.is_embedding)] = Part.EMBEDDING
    design = Design(np.hstack(list(blocks.values())), parts, bags, len(words))
    fit = fit_linear(design, examples, _lengths(basis, examples), int(random.integers(2**63)))
    # Where the labels do not support bumps, they are mostly noise to the trees as well.
    share = min(FOREST_SHARE * float(fit.factors[Part.BUMPS]) ** TIE, MOST_FOREST_SHARE)
    # The whitening folds into the weights, so that scoring does not need it.
    plain, fold = len(parts) - len(kernel), tiled(whitening)
    return Model(
        basis.columns,
        words,
        kernel,
        forest,
        dense=np.hstack([fit.dense[:, :plain], fit.dense[:, plain:] @ fold]),
        sparse=fit.sparse,
        forest_share=share if len(forest) else 0.0,
        plain_variance=fit.dense_variance[:plain],
        word_variance=fit.word_variance,
        bump_variance=(fold.T * fit.dense_variance[plain:]) @ fold,
    )


def _lengths(basis: Basis, examples: Examples) -> dict[Part, float]:
    """The prior. More labels, more classes and more columns each support a bolder model."""
    labels = max(float(examples.weights.sum()), 1) / 50
    is_many = examples.classes > 2
    boldness = 0.75 * (examples.classes / 2) ** CLASS_POWER if is_many else 1
    growing = boldness * labels**GROWTH
    width = np.count_nonzero(~basis.is_embedding)
    of_columns, of_embedding = np.bincount(basis.is_embedding, basis.variances, 2).clip(1) ** 0.5
    of_text = boldness * (BESIDE if len(basis.columns) else 1)
    return {
        Part.CONSTANT: CONSTANT_LENGTH if width else TEXT_CONSTANT,
        Part.COLUMNS: COLUMNS_LENGTH * growing * width**0.1 / of_columns,
        Part.EMBEDDING: EMBEDDING_LENGTH * growing / of_embedding,
        Part.TOPICS: TOPICS_LENGTH * of_text * (MANY if is_many else 1),
        Part.BUMPS: BUMPS_LENGTH * growing * (MANY if is_many else 1),
        Part.WORDS: WORDS_LENGTH * of_text * labels**WORD_GROWTH,
    }


def _fit_forest(
    basis: Basis, features: Floats, examples: Examples, random: np.random.Generator
) -> tuple[Forest, Floats]:
    """A forest, and each column's relevance: near 1 while labels are few, and 1 on average.

    Trees do poorly on text and embeddings alone, so only a table's own columns call for them.
    """
    own = np.flatnonzero(~basis.is_embedding)
    forest, gains = grow_forest(
        features,
        examples.labels,
        examples.weights,
        allowed=np.append(own, np.arange(len(basis.columns), features.shape[1])),
        classes=examples.classes,
        trees=TREES if len(own) else 0,
        tries=min(max(round(TRIES * len(own) ** 0.5), 2), MOST_TRIES),
        seed=int(random.integers(2**63)),
    )
    gains = gains[: len(own)].clip(1e-9)
    trust = min(len(examples) / (len(examples) + RELEVANCE_LABELS), 0.97)
    relevance = np.zeros(len(basis.columns), np.float32)
    relevance[own] = 1 - trust + trust * len(own) * gains / gains.sum()
    return forest, relevance
