"""What unlabelled rows teach: which keys are columns or words, their scales, and text's topics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from oac.auto.arrays import Floats, Integers
from oac.auto.columns import Columns, are_embedding, raw_values
from oac.auto.words import Words, count_rows, sparse_product
from oac.core.block import CATEGORY, NUMBER, SUBWORD, WORD, Block
from oac.io.embedding import FIRST_VECTOR_KEY

MAX_COLUMNS = 2048
MAX_COMMON_WORDS = 1 << 16
TABLE_ROWS = 2048  # enough to place a column's median and spread
TOPICS = 64
MANY_TOPICS = 128
SUBWORD_SHARE = 0.5
SUBWORDS_A_WORD = 7  # in a text that is short enough to have them throughout
ITERATIONS = 3
HEAVY_TAIL = 7  # the furthest rows, in mean distances from the median; a Gaussian has 3.2


@dataclass(frozen=True, slots=True)
class Basis:
    columns: Columns
    words: Words  # those that two or more rows hold
    rows: Block  # some of the sample
    table: Floats  # fewer of those, as columns
    origin: Floats  # where a column is mostly absent, what it then reads; elsewhere 0


def topics_for(classes: int) -> int:
    return TOPICS if classes <= 8 else MANY_TOPICS


def fit_basis(rows: Sequence[Block], topics: int, seed: int) -> Basis:
    """The basis of a sample whose rows are in random order."""
    sample = Block.concatenate(rows)
    keys, counts = count_rows(sample)
    order = np.lexsort((keys, -counts))
    keys, counts = keys[order], counts[order]
    numbers_are_words = _is_vocabulary(keys[keys < CATEGORY], counts[keys < CATEGORY], len(sample))
    is_column = keys < WORD
    if numbers_are_words:
        is_column &= (keys >= FIRST_VECTOR_KEY) | (counts >= max(0.95 * len(sample), 30))
    is_column &= np.cumsum(is_column) <= MAX_COLUMNS
    columns = _fit_columns(np.sort(keys[is_column]), sample[:TABLE_ROWS])
    is_common = ~is_column & (counts > 1)
    words = _fit_words(
        columns,
        keys[is_common][:MAX_COMMON_WORDS],
        counts[is_common][:MAX_COMMON_WORDS],
        sample,
        takes_numbers=numbers_are_words or len(columns.slots) == MAX_COLUMNS,
    )
    table = columns.read(sample[: TABLE_ROWS // 2])
    words = _with_topics(words, sample, topics, seed)
    absent = columns.read(Block(np.zeros(2), np.empty(0), np.empty(0)))[0]
    origin = np.where((table == absent).mean(axis=0) > 0.5, absent, 0)
    return Basis(columns, words, sample[:TABLE_ROWS], table, origin)


def with_words_of(block: Block, basis: Basis) -> Words:
    """The basis's words, and after them those that only these rows hold.

    A column or category that the sample missed joins them once it recurs.
    """
    keys, counts = count_rows(block)
    arrays = basis.words.arrays
    unknown_rarity, _, _, takes_numbers = arrays["settings"]
    is_word = (keys >= WORD) | (counts > 1) | bool(takes_numbers)
    is_word &= basis.columns.slots.look_up(keys) < 0
    new = keys[is_word & (basis.words.slots.look_up(keys) < 0)]
    if not len(new):
        return basis.words
    return basis.words.replace(
        keys=np.concatenate([arrays["keys"], np.sort(new)]),
        rarity=np.concatenate([arrays["rarity"], np.full(len(new), unknown_rarity)]),
    )


def _is_vocabulary(keys: NDArray[np.uint32], counts: Integers, rows: int) -> bool:
    """Whether numbers under these keys behave like counts of words: a few out of very many."""
    if not len(keys):
        return False
    # Chao's (1984) estimate of how many keys there are, seen or not
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    width = float(len(keys) + once * (once - 1) / (2 * twice + 2))
    positions = keys[keys < NUMBER]
    if len(positions):
        width = max(width, float(np.ptp(positions)))
    return bool(width > MAX_COLUMNS and counts.sum() < 0.1 * width * rows)


def _fit_columns(keys: NDArray[np.uint32], sample: Block) -> Columns:
    raw = raw_values(keys, sample)
    missing = np.isnan(raw)
    flagged = np.flatnonzero(missing.any(axis=0))
    raw = np.hstack([raw, missing[:, flagged]]) if len(flagged) else raw
    is_binary = ((raw == 0) | (raw == 1)).all(axis=0)
    median, spread = np.zeros(raw.shape[1]), np.ones(raw.shape[1])
    median[~is_binary], spread[~is_binary] = _median_and_spread(raw[:, ~is_binary])
    # An embedding's angles are its meaning, so its elements share one scale and stay straight.
    embedding = np.flatnonzero(are_embedding(keys))
    median[embedding], spread[embedding] = 0, 1
    inverse_spread = 1 / spread.clip(1e-37)
    zeros, ones = np.zeros_like(median), np.ones_like(median)
    tamed = Columns(keys, flagged, median, inverse_spread, zeros, ones, ones).read(sample)
    mean, variance = tamed.mean(axis=0), tamed.var(axis=0)
    # Standardising a rare 0/1 column would make its few rows outliers, so it goes only half way.
    deviation = np.sqrt(np.where(is_binary, np.sqrt(variance) / 2, variance))
    deviation[embedding] = np.sqrt(variance[embedding].sum() / max(len(embedding), 1))
    varies = np.ptp(tamed, axis=0) > 0
    scale = np.where(varies, 1 / deviation.clip(1e-3), 1)
    return Columns(keys, flagged, median, inverse_spread, mean, scale, variance * scale**2)


def _median_and_spread(raw: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The spread is the mean distance from the median, with the furthest 1% of rows pulled in."""
    ordered = np.sort(raw.T.clip(-3.4e38, 3.4e38), axis=1).astype(np.float64)  # NaN goes last
    known = np.count_nonzero(~np.isnan(ordered), axis=1)
    each = np.arange(len(ordered))
    median = np.nan_to_num(ordered[each, known // 2])
    low, high = ordered[each, known // 200], ordered[each, known - 1 - known // 200]
    distances = np.abs(ordered - median[:, None])
    furthest = np.maximum(median - low, high - median)
    furthest[furthest == 0] = np.inf  # nearly constant: the few other rows set the scale
    spread = np.nansum(np.minimum(distances, furthest[:, None]), axis=1) / known.clip(1)
    # Light tails need no taming, and a wider spread keeps such a column nearly straight.
    spread *= np.clip((HEAVY_TAIL * spread / furthest) ** 3, 1, 8)
    return median, np.where(spread > 0, spread, np.maximum(np.abs(median), 1))


def _fit_words(
    columns: Columns,
    keys: NDArray[np.uint32],
    counts: Integers,
    sample: Block,
    *,
    takes_numbers: bool,
) -> Words:
    rarity = np.log((len(sample) + 2) / (np.append(counts, 0.5) + 1))
    if takes_numbers and (sample.values % 1 > 0).mean() > 0.5:
        rarity **= 0.3  # fractions are not counts: most likely they are weighted already
    # Only the start of a long text has sub-words, so they count by how much they cover.
    subwords = np.count_nonzero(sample.keys >= SUBWORD)
    words = np.count_nonzero(sample.keys >= WORD) - subwords
    share = SUBWORD_SHARE * min(1, subwords / (SUBWORDS_A_WORD * words + 1))
    settings = np.array([rarity[-1], np.sqrt(1 - share), np.sqrt(share), takes_numbers])
    return Words(columns.slots, keys, rarity[:-1], settings, np.empty((0, 0)), np.empty(0))


def _with_topics(words: Words, sample: Block, most: int, seed: int) -> Words:
    """Latent semantic analysis by subspace iteration (Halko et al. 2011) on the centred bags.

    Each direction is scaled by its singular value, so that the main topics count the most.
    """
    count = min(most, len(sample) // 3, len(words))
    if count == 0:
        return words
    bags, _ = words.read(sample)

    def to_words(matrix: Floats) -> Floats:
        return sparse_product(bags, matrix - matrix.mean(axis=0), len(words), transposed=True)

    topics = np.random.default_rng(seed).standard_normal((len(sample), count), np.float32)
    for _ in range(ITERATIONS):
        topics = sparse_product(bags, to_words(topics), len(words))
        topics = _orthonormal(topics - topics.mean(axis=0))
    directions = to_words(topics)
    topics = sparse_product(bags, directions, len(words))
    length = np.sqrt(topics.var(axis=0).sum())
    if length < 1e-4:
        return words
    return words.replace(directions=directions / length, origin=topics.mean(axis=0) / length)


def _orthonormal(matrix: Floats) -> Floats:
    """Orthonormal columns with the same span; those beyond the matrix's rank come out near 0."""
    precise = matrix.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    whitening = axes / np.sqrt(squares.clip(1e-8 * squares.max() + 1e-12))
    result: Floats = matrix @ whitening.astype(np.float32)
    return result
