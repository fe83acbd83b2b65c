"""Algorithm 2 of Huang et al. (2015): coordinate ascent on the dual of (OP)."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oac.batch.constraints import Constraint, Constraints
from oac.batch.oracle import Classifier, Floats

STILL_WORTH_A_STEP = 0.25  # as a share of the violation that the oracle last found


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


# P = q / (1 + q),   q = √(μ² + L),   μ = 2·P_min,   where a row's load is L = Σ λ_h·I_h.
def probabilities_under(loads: Floats, least_probability: float) -> Floats:
    """The chance of asking about rows in the region."""
    odds = _odds(loads, least_probability)
    return odds / (1 + odds)


# The paper calls the oracle before every step. Its proof needs only that a step's constraint is
# violated by more than the tolerance, so we step on those already found while they remain nearly as
# bad. The oracle still has the last word.
def solve(constraints: Constraints) -> Solution:
    """A cover under which no constraint is violated by more than the tolerance."""
    if not len(constraints.region):
        return Solution()
    bounds, dual, iterations = constraints.bounds, _Dual(constraints), 0
    while True:
        dual.admit(constraints.most_violated(dual.probabilities()))
        member, violation = dual.most_violated()
        if not (violation > bounds.tolerance and iterations < bounds.max_iterations):
            break
        target = max(STILL_WORTH_A_STEP * violation, bounds.tolerance)
        while violation >= target and iterations < bounds.max_iterations:
            dual.step(member, violation)
            dual.rescale()
            iterations += 1
            member, violation = dual.most_violated()
    if violation > bounds.tolerance:
        warnings.warn(
            f"the solver stopped after max_iterations={iterations} with a variance constraint "
            f"violated by {violation:.3g}; the tolerance is {bounds.tolerance:.3g}",
            RuntimeWarning,
            stacklevel=1,
        )
    return Solution(dual.cover(), iterations, max(violation, 0.0))


class _Dual:
    """The dual variables of the constraints found so far.

    Rows on which all of their classifiers agree share a cell, so that a step's cost does not grow
    with the sample. Sums use einsum, which adds in the same order on any number of threads.
    """

    def __init__(self, constraints: Constraints) -> None:
        self._least_probability = constraints.bounds.least_probability
        self._sample_size = constraints.sample_size
        self._cells = np.zeros(len(constraints.region), np.intp)  # by row
        self._masses, self._loads = np.zeros(1), np.zeros(1)  # by cell
        self._members: list[Classifier] = []
        self._weights, self._bounds = np.zeros(0), np.zeros(0)  # λ_h and b(h), by member
        self._disagreement = np.zeros((0, 1), bool)  # I_h, by member and cell

    def cover(self) -> tuple[Covering, ...]:
        members = map(Covering, self._members, self._weights.tolist())
        return tuple(member for member in members if member.weight > 0)

    def probabilities(self) -> Floats:
        """P for each row of the region."""
        return probabilities_under(self._loads, self._least_probability)[self._cells]

    def admit(self, constraint: Constraint) -> None:
        """Split the cells by a constraint, and give it a variable unless it has one."""
        halves = 2 * self._cells + constraint.disagreement
        counts = np.bincount(halves)
        parents, disagreement = np.divmod(np.flatnonzero(counts), 2)
        self._cells = (np.cumsum(counts > 0) - 1)[halves]
        self._masses, self._loads = counts[counts > 0] / self._sample_size, self._loads[parents]
        self._disagreement = self._disagreement.take(parents, axis=1)
        alike = self._disagreement[self._bounds == constraint.bound]
        if not (alike == disagreement).all(axis=1).any():
            self._members.append(constraint.classifier)
            self._weights = np.append(self._weights, 0.0)
            self._bounds = np.append(self._bounds, constraint.bound)
            self._disagreement = np.vstack([self._disagreement, disagreement > 0])

    # V(h) = E[I_h / P] − b(h),   1/P = 1 + 1/q
    def most_violated(self) -> tuple[int, float]:
        """The member with the largest violation, and that violation."""
        spreads = self._masses + self._masses / _odds(self._loads, self._least_probability)
        violations = np.einsum("hc,c->h", self._disagreement, spreads) - self._bounds
        member = int(violations.argmax())
        return member, violations.item(member)

    # Newton's step: along λ_h, the dual has slope V(h) and curvature −E[I_h / q³] / 2.
    def step(self, member: int, violation: float) -> None:
        disagreement, odds = self._disagreement[member], _odds(self._loads, self._least_probability)
        step = 2 * violation / (disagreement * self._masses / (odds * odds * odds)).sum()
        self._weights[member] += step
        self._loads += step * disagreement

    # d/ds Dual(sλ) = E[L·(1 + 1/√(μ² + sL))] − Σ λ_h·b(h), which falls as s grows. It starts
    # above 0, because the dual is concave and every step has raised it above Dual(0).
    def rescale(self) -> None:
        """Multiply λ by the factor up to 1 that maximises the dual."""
        burdens = self._masses * self._loads
        excess = burdens.sum() - (self._weights * self._bounds).sum()

        def slope(scale: float) -> float:
            odds = _odds(scale * self._loads, self._least_probability)
            return float(excess + (burdens / odds).sum())

        if slope(1) < 0 < slope(0):
            from scipy.optimize import brentq

            scale = brentq(slope, 0, 1)
            self._weights *= scale
            self._loads *= scale


def _odds(loads: Floats, least_probability: float) -> Floats:
    return np.sqrt(4 * least_probability**2 + loads)
