"""Slow, obvious versions of what the batch learners compute, by listing every classifier."""

from dataclasses import dataclass

import numpy as np

import oac
from oac.batch import Columns, FiniteClass, Oracle, Stump, Stumps, Thresholds

KINDS = ["finite", "thresholds", "stumps"]


def block(matrix):
    return oac.ActiveCover().encode(matrix)


def noisy_thresholds(count, seed, noise=0.1, width=1):
    """Uniform rows, labelled by whether the first column is above 0.3."""
    random = np.random.default_rng(seed)
    rows = random.random((count, width), np.float32)
    flips = np.where(random.random(count) < noise, -1, 1)
    return rows, np.where(rows[:, 0] > 0.3, 1, -1) * flips


def every_stump(matrix):
    """A stump for each way to cut these rows."""
    return [
        Stump(feature, float(threshold), sign)
        for feature, values in enumerate(matrix.T)
        for threshold in [-np.inf, *np.unique(values)]
        for sign in (1, -1)
    ]


def labels_of(classifier, matrix):
    if isinstance(classifier, Stump):
        above = matrix[:, classifier.feature] > classifier.threshold
        return np.where(above, classifier.sign, -classifier.sign)
    return classifier.labels[matrix[:, 0].astype(int)]


def error_of(labels, votes):
    """Σ w·1[h(x) ≠ y] / |Z|, for one classifier's labels or a table of them."""
    return (labels != np.sign(votes)) @ np.abs(votes) / len(votes)


@dataclass
class Case:
    """A small weighted sample, some new rows, and every classifier that can tell them apart."""

    oracle: Oracle
    rows: np.ndarray
    votes: np.ndarray
    new_rows: np.ndarray
    members: list

    def table(self, matrix):
        return np.array([labels_of(member, matrix) for member in self.members])

    def regrets(self):
        errors = error_of(self.table(self.rows), self.votes)
        return errors - errors.min()


def random_case(kind, seed, count=20):
    """Rows with ties, zeros and negative values; a third of them have no weight."""
    random = np.random.default_rng(seed)
    votes = random.choice([-1, 0, 1], count) * random.uniform(1, 5, count)
    if kind == "finite":
        oracle = FiniteClass(random.choice([-1, 1], (12, 15), p=[0.3, 0.7]))
        rows, members = random.integers(15, size=(count + 10, 1)), list(oracle)
    else:
        oracle, width = (Thresholds(), 1) if kind == "thresholds" else (Stumps(), 4)
        rows = random.integers(-6, 7, (count + 10, width)) / 2
        rows *= random.random(rows.shape) < random.choice([0.1, 0.6, 1], width)
        if width > 1:
            rows[:count, 2] = 0  # a feature that only the new rows have
        members = every_stump(rows)
    return Case(oracle, rows[:count], votes, rows[count:], members)


class FitOnly(Oracle):
    """Hides an oracle's fast searches, so that every question goes through `fit`."""

    def __init__(self, oracle):
        self.oracle = oracle

    def fit(self, rows, labels, weights):
        return self.oracle.fit(rows, labels, weights)


class ListedStumps(Oracle):
    """An oracle as a user might write it."""

    def fit(self, rows, labels, weights):
        matrix = Columns(rows).dense(rows)
        return min(every_stump(matrix), key=lambda h: weights @ (labels_of(h, matrix) != labels))
