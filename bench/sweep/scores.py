"""The ways to sum up one algorithm's gains, which come by set, setting and permutation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bench.sweep.results import Floats

RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class Score:
    """A mean over sets, and its values on resamples of the sets, which all scores share."""

    value: float
    resampled: Floats

    def __sub__(self, other: "Score") -> "Score":
        return Score(self.value - other.value, self.resampled - other.resampled)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% percentile bootstrap interval."""
        low, high = np.quantile(self.resampled, [0.025, 0.975])
        return float(low), float(high)


def medians(gains: Floats) -> Floats:
    """By set and setting."""
    return np.asarray(np.median(gains, axis=2))


def best_per_set(gains: Floats) -> NDArray[np.intp]:
    return np.asarray(medians(gains).argmax(axis=1))


def best_fixed(gains: Floats) -> int:
    return int(medians(gains).mean(axis=0).argmax())


# AUC-GAIN* = mean over sets of max over settings of median over permutations
def tuned(gains: Floats) -> Score:
    return _mean(medians(gains).max(axis=1))


# AUC-GAIN = max over settings of mean over sets of median over permutations
def fixed(gains: Floats) -> Score:
    table = medians(gains)
    return Score(float(table.mean(axis=0).max()), (_resamples(len(table)) @ table).max(axis=1))


def fixed_without_set(gains: Floats) -> Score:
    """AUC-GAIN, where each set is scored with the setting that is best on the other sets."""
    table = medians(gains)
    choices = (table.sum(axis=0) - table).argmax(axis=1)
    return _mean(table[np.arange(len(table)), choices])


def tuned_without_permutation(gains: Floats) -> Score:
    """AUC-GAIN*, where each permutation is scored with the setting that is best on the others."""
    sets, _, permutations = gains.shape
    scored = [
        gains[np.arange(sets), best_per_set(np.delete(gains, left_out, axis=2)), left_out]
        for left_out in range(permutations)
    ]
    return _mean(np.median(scored, axis=0))


def _mean(by_set: Floats) -> Score:
    return Score(float(by_set.mean()), _resamples(len(by_set)) @ by_set)


def _resamples(sets: int) -> Floats:
    """Each resample as a weight for each set."""
    return np.random.default_rng(0).multinomial(sets, np.full(sets, 1 / sets), RESAMPLES) / sets
