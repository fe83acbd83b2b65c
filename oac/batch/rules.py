"""Query rules: the chance of asking about each row, frozen at the start of an epoch."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from oac.batch.constants import Bounds
from oac.batch.constraints import Constraints
from oac.batch.oracle import Fit, Floats, Signs, predictions
from oac.batch.solver import Covering, Solution, probabilities_under, solve
from oac.core.block import Block

ROUNDING = 1e-12  # a regret that equals its limit must not fall outside it by rounding


class RegionRule:
    """Oracular CAL: ask about every row on which good classifiers disagree."""

    # Whether a row with no chance of being asked is learned with its predicted label.
    trusts_guesses: ClassVar[bool] = True

    def __init__(self, fit: Fit, bounds: Bounds) -> None:
        self.fit, self.bounds = fit, bounds
        self.cover: tuple[Covering, ...] = ()
        limit = self.regret_limit + ROUNDING
        self._flip_regrets = fit.search.flip_regrets(
            fit, limit, limit if self.trusts_guesses else math.inf
        )

    @property
    def regret_limit(self) -> float:
        """The most regret that a good classifier has."""
        return self.bounds.regret_limit

    @property
    def least_probability(self) -> float:
        """The least chance of asking about a row in the region."""
        return 1.0

    def allows(self, regrets: Floats | float) -> NDArray[np.bool_]:
        """Whether classifiers with these regrets are good."""
        return np.asarray(regrets <= self.regret_limit + ROUNDING)

    def in_region(self, rows: Block, guesses: Signs) -> NDArray[np.bool_]:
        """Whether some good classifier contradicts each guess."""
        return self.allows(self._flip_regrets(rows, guesses))

    def solve(self, fit: Fit, region: NDArray[np.intp], sample_size: int) -> Solution:
        """Find the cover, if the rule has one. The arguments are those of `Constraints`."""
        return Solution()

    def probabilities(self, rows: Block, guesses: Signs) -> Floats:
        return self.in_region(rows, guesses).astype(np.float64)


class CoverRule(RegionRule):
    """ACTIVE COVER: in the region, ask just often enough to keep every variance constraint."""

    @property
    def least_probability(self) -> float:
        return self.bounds.least_probability

    def solve(self, fit: Fit, region: NDArray[np.intp], sample_size: int) -> Solution:
        return solve(Constraints(fit, self.bounds, region, sample_size))

    def probabilities(self, rows: Block, guesses: Signs) -> Floats:
        probabilities = np.zeros(len(rows))
        (region,) = self.in_region(rows, guesses).nonzero()
        if len(region):
            rows, guesses, loads = rows.take(region), guesses[region], np.zeros(len(region))
            for classifier, weight in self.cover:
                loads += weight * (predictions(classifier, rows) != guesses)
            probabilities[region] = probabilities_under(loads, self.least_probability)
        return probabilities


class IWALRule(RegionRule):
    """IWAL (Beygelzimer et al. 2010), with ε in place of its C0·log k / (k − 1)."""

    trusts_guesses = False

    @property
    def regret_limit(self) -> float:
        return math.sqrt(self.bounds.deviation) + self.bounds.deviation

    # Where contradicting the guess costs a regret G above √ε + ε, P = 1/z² with z the root above
    # 0 of   5ε·z² + a√ε·z = G + (a − 1)√ε + 4ε,   a = 5 + 2√2.   At G = √ε + ε, z is 1.
    def probabilities(self, rows: Block, guesses: Signs) -> Floats:
        deviation = self.bounds.deviation
        square, linear = 5 * deviation, (5 + 2 * math.sqrt(2)) * math.sqrt(deviation)
        regrets = self._flip_regrets(rows, guesses)
        constant = np.maximum(regrets - self.regret_limit, 0) + linear + square
        roots = (np.sqrt(linear**2 + 4 * square * constant) - linear) / (2 * square)
        return np.where(self.allows(regrets), 1.0, 1 / roots**2)
