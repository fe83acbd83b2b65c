"""Algorithm 2 of Huang et al. (2015): coordinate ascent on the dual of (OP)."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oac.batch.constraints import Constraint, Constraints
from oac.batch.oracle import Classifier, Floats


class Covering(NamedTuple):
    """A member of the cover, and its dual variable λ."""

    classifier: Classifier
    weight: float


@dataclass(frozen=True, slots=True)
class Solution:
    """A cover, the steps that it took, and the most by which it violates a constraint."""

    cover: tuple[Covering, ...] = ()
    iterations: int = 0
    violation: float = 0.0


# q = √(μ² + L) with μ = 2·P_min, where a row's load is L = Σ λ_h·I_h. Then P = q / (1 + q).
def odds(loads: Floats, least_probability: float) -> Floats:
    """The odds of asking about rows in the region."""
    return np.sqrt(4 * least_probability**2 + loads)


def solve(constraints: Constraints) -> Solution:
    """A cover under which no constraint is violated by more than the tolerance."""
    if not len(constraints.region):
        return Solution()
    bounds, dual, iterations = constraints.bounds, _Dual(constraints), 0
    while True:
        chances = odds(dual.loads, bounds.least_probability)
        worst = constraints.most_violated(chances / (1 + chances))
        # Along λ_h, the dual has slope V(h) = E[I_h / P] − b(h) and curvature −E[I_h / q³] / 2.
        inverse = 1 / chances[worst.disagreement]
        violation = float(len(inverse) + inverse.sum()) / constraints.sample_size - worst.bound
        if violation <= bounds.tolerance:
            break
        if iterations == bounds.max_iterations:
            warnings.warn(
                f"the solver stopped after max_iterations={iterations} with a variance constraint "
                f"violated by {violation:.3g}; the tolerance is {bounds.tolerance:.3g}",
                RuntimeWarning,
                stacklevel=1,
            )
            break
        curvature = float((inverse * inverse * inverse).sum()) / constraints.sample_size
        dual.add(worst, 2 * violation / curvature)
        dual.rescale()
        iterations += 1
    return Solution(dual.cover(), iterations, max(violation, 0.0))


class _Dual:
    """The dual variables that are above 0, and the load that they put on each row."""

    def __init__(self, constraints: Constraints) -> None:
        self.loads = np.zeros(len(constraints.region))
        self._constraints = constraints
        self._cost = 0.0  # Σ λ_h·b(h)
        self._weights = np.zeros(0)
        self._members: dict[tuple[float, bytes], tuple[int, Classifier]] = {}

    def cover(self) -> tuple[Covering, ...]:
        weights = self._weights.tolist()
        return tuple(Covering(member, weights[place]) for place, member in self._members.values())

    # Classifiers with the same constraint share a variable, so they need no equality of their own.
    def add(self, constraint: Constraint, step: float) -> None:
        key = constraint.bound, np.packbits(constraint.disagreement).tobytes()
        place, _ = self._members.setdefault(key, (len(self._members), constraint.classifier))
        if place == len(self._weights):
            self._weights = np.append(self._weights, 0.0)
        self._weights[place] += step
        self.loads += step * constraint.disagreement
        self._cost += step * constraint.bound

    # d/ds Dual(sλ) = E[L·(1 + 1/√(μ² + sL))] − Σ λ_h·b(h), which falls as s grows. It starts
    # above 0, because the dual is concave and every step has raised it above Dual(0).
    def rescale(self) -> None:
        """Multiply λ by the factor up to 1 that maximises the dual."""
        least, size = self._constraints.bounds.least_probability, self._constraints.sample_size
        loads = self.loads[self.loads > 0]
        excess = float(loads.sum()) / size - self._cost

        def slope(scale: float) -> float:
            return excess + float((loads / odds(scale * loads, least)).sum()) / size

        if slope(1) < 0 < slope(0):
            from scipy.optimize import brentq

            scale = brentq(slope, 0, 1)
            self._weights *= scale
            self.loads *= scale
            self._cost *= scale
