"""The problems: each draws a stream of any length, with its oracle and a measure of regret."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import hadamard

import oac
from oac.batch import FiniteClass, Oracle, Thresholds
from oac.evaluation import Dataset

BEST_THRESHOLD = 0.3


@dataclass(frozen=True, slots=True)
class Instance:
    oracle: Oracle
    stream: Dataset
    regret: Callable[[Any], float]  # of a batch learner


@dataclass(frozen=True, slots=True)
class Problem:
    name: str
    draw: Callable[[int, int], Instance]  # from a length and a seed
    lengths: tuple[int, ...]
    runs: int


def noisy_thresholds(length: int, seed: int, *, noise: float, width: int = 1) -> Instance:
    """Uniform rows, positive where the first column is above 0.3, with labels flipped at random."""
    random = np.random.default_rng(seed)
    rows = random.random((length, width), np.float32)
    is_positive = (rows[:, 0] > BEST_THRESHOLD) ^ (random.random(length) < noise)

    def regret(learner: Any) -> float:
        stump = learner.classifier
        gap = abs(max(float(stump.threshold), 0) - BEST_THRESHOLD)
        return (1 - 2 * noise) * (gap if stump.sign > 0 else 1 - gap)

    return Instance(Thresholds(), Dataset(rows, is_positive), regret)


# The paper sketches this; the numbers are ours. There are K = 2√n classifiers on 2K points. The
# first K points share a mass of 6/√n and are all positive, and the classifiers split evenly on them
# (a Hadamard matrix). On each other point one classifier dissents, and the label is a fair coin.
# So one classifier is best, and every other has a regret of 3/√n.
def hard_example(length: int, seed: int) -> Instance:
    """Most rows lie in the disagreement region but say little. `length` is a power of 4."""
    random = np.random.default_rng(seed)
    count, telling_mass = 2 * math.isqrt(length), 6 / math.sqrt(length)
    table = np.hstack([hadamard(count, np.int8), 1 - 2 * np.eye(count, dtype=np.int8)])
    order = random.permutation(count)  # so that ties cannot favour the best classifier
    is_telling = random.random(length) < telling_mass
    points = random.integers(count, size=length) + count * ~is_telling
    is_positive = is_telling | (random.random(length) < 0.5)

    def regret(learner: Any) -> float:
        return telling_mass / 2 if order[learner.classifier.index] else 0.0

    return Instance(FiniteClass(table[order]), Dataset(points[:, None], is_positive), regret)


def real_set(length: int, seed: int, *, data: Dataset, oracle: Oracle) -> Instance:
    """Regret is test error above that of the oracle's fit to the whole training part."""
    training, test = data.split(seed)

    def error(learner: oac.Learner) -> float:
        return float(np.mean(learner.predict_many(test.rows) != test.labels))

    least = error(passive(oracle, training, len(training)))
    return Instance(oracle, training.take(np.arange(length)), lambda each: error(each) - least)


def passive(oracle: Oracle, stream: Dataset, labels: int) -> oac.Learner:
    """The oracle's fit to the stream's first rows."""
    first = stream.take(np.arange(labels))
    learner = oac.ActiveCover(oracle, **options_for(stream))
    learner.teach(first.rows, first.labels)
    return learner


def options_for(stream: Dataset) -> dict[str, Any]:
    """What a learner must be told about the stream's columns and labels."""
    is_binary_already = stream.labels.dtype.kind in "bi" and np.abs(stream.labels).max() <= 1
    return {"schema": stream.schema, "classes": None if is_binary_already else stream.classes}
