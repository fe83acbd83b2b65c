"""The variance constraints of (OP) on an unlabelled sample, searched through the oracle."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from oac.batch.constants import Bounds
from oac.batch.oracle import Classifier, Fit, Floats


@dataclass(frozen=True, slots=True)
class Constraint:
    """E[I_h / P] ≤ b(h), for one classifier h."""

    classifier: Classifier
    disagreement: NDArray[np.bool_]  # I_h, on the sample's rows in the region
    bound: float  # b(h)


class Constraints:
    """One constraint for each classifier, with E the mean over `sample_size` rows.

    `region` holds the places, among the fit's rows, of those that lie in the disagreement region.
    """

    def __init__(
        self, fit: Fit, bounds: Bounds, region: NDArray[np.intp], sample_size: int
    ) -> None:
        self.bounds = bounds
        self.region = region
        self.sample_size = sample_size
        self._fit = fit
        self._regret_votes = fit.votes * (bounds.regret_price / fit.size)
        self._guesses = fit.guesses[region]

    # b(h) = 2α²·E[I_h] + κ·reg(h) + σ
    def of(self, classifier: Classifier) -> Constraint:
        """A classifier's constraint."""
        bounds, everywhere = self.bounds, self._fit.disagreement(classifier)
        inside = everywhere[self.region]
        bound = (
            bounds.disagreement_price * np.count_nonzero(inside) / self.sample_size
            + bounds.regret_price * self._fit.regret(everywhere)
            + bounds.slack
        )
        return Constraint(classifier, inside, float(bound))

    # b(h) − E[I_h / P] = κ·err(h, Z) + E[I_h·(2α² − 1/P)] + a constant, which is a weighted error.
    # The paper's weights, 1/P − 2α², are those of the maximisation.
    def most_violated(self, probabilities: Floats) -> Constraint:
        """In one call to the oracle, given P on the region's rows."""
        weights = (self.bounds.disagreement_price - 1 / probabilities) / self.sample_size
        votes = self._regret_votes.copy()
        votes[self.region] += weights * self._guesses
        return self.of(self._fit.search.best(votes))
