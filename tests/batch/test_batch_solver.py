"""Algorithm 2 against SciPy's general solver, Theorem 3 and a case worked by hand."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.optimize import minimize

from oac.batch import FiniteClass
from oac.batch.constants import Bounds
from oac.batch.constraints import Constraints
from oac.batch.oracle import Fit
from oac.batch.solver import solve
from tests.batch.enumeration import block, error_of


@dataclass
class Problem:
    """(OP) for a finite class, written out in full. The sample holds each point once."""

    table: np.ndarray
    votes: np.ndarray
    region: np.ndarray
    bounds: Bounds

    def __post_init__(self):
        errors, self.size = error_of(self.table, self.votes), len(self.votes)
        self.mass, self.mu = len(self.region) / self.size, 2 * self.bounds.least_probability
        self.shares = (self.table != self.table[errors.argmin()])[:, self.region] / self.size
        self.limits = self.bounds.disagreement_price * self.shares.sum(1) + self.bounds.slack
        self.limits += self.bounds.regret_price * (errors - errors.min())

    def solve(self, **changes):
        """The dual variables, and the solution that they came from."""
        search = FiniteClass(self.table).search(block(np.arange(self.size)[:, None]))
        bounds = replace(self.bounds, **changes)
        solution = solve(Constraints(Fit(search, self.votes), bounds, self.region, self.size))
        weights = np.zeros(len(self.table))
        for member, weight in solution.cover:
            weights[member.index] += weight
        return weights, solution

    def odds(self, weights):
        return np.sqrt(self.mu**2 + weights @ self.shares * self.size)

    def probabilities(self, weights):
        return self.odds(weights) / (1 + self.odds(weights))

    def dual(self, weights):
        return ((1 + self.odds(weights)) ** 2).sum() / self.size - weights @ self.limits

    def violations(self, probabilities):
        return self.shares @ (1 / probabilities) - self.limits

    def objective(self, probabilities, mu):
        return (1 / (1 - probabilities) + mu**2 / probabilities).sum() / self.size

    def by_scipy(self, mu, least):
        result = minimize(
            self.objective,
            np.full(len(self.region), 0.5),
            args=(mu,),
            jac=lambda p, mu: (1 / (1 - p) ** 2 - mu**2 / p**2) / self.size,
            method="SLSQP",
            bounds=[(least, 0.999)] * len(self.region),
            constraints={
                "type": "ineq",
                "fun": lambda p: -self.violations(p),
                "jac": lambda p: self.shares / p**2,
            },
            options={"ftol": 1e-11, "maxiter": 500},
        )
        assert result.success
        return result.x


def bounds_of(*, least, slack, regret_price=0.0, tolerance=1e-3):
    return Bounds(0, 0, 0, least, 2.0, regret_price, slack, tolerance, 20_000)


def random_problem(seed):
    random = np.random.default_rng(seed)
    bounds = bounds_of(
        least=random.uniform(0.02, 0.15),
        slack=random.uniform(0.05, 0.4),
        regret_price=random.uniform(0, 2),
    )
    table, votes = random.choice([-1, 1], (12, 20)), random.normal(size=20)
    return Problem(table, votes, np.flatnonzero(random.random(20) < 0.7), bounds)


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_a_general_solver(seed):
    problem = random_problem(seed)
    weights, solution = problem.solve(tolerance=1e-4)
    ours, theirs = problem.probabilities(weights), problem.by_scipy(problem.mu, 1e-3)
    assert solution.iterations > 0
    np.testing.assert_allclose(ours, theirs, atol=0.005)
    gap = problem.objective(ours, problem.mu) - problem.objective(theirs, problem.mu)
    assert abs(gap) < 2e-4


@pytest.mark.parametrize("seed", range(20, 50))
def test_theorem_3(seed):
    problem = random_problem(seed)
    least = problem.bounds.least_probability
    optimum = problem.objective(problem.by_scipy(0, least), 0)
    for tolerance in (1, 0.1, 0.01, 0.001):
        weights, solution = problem.solve(tolerance=tolerance)
        probabilities = problem.probabilities(weights)
        violation = problem.violations(probabilities).max()
        assert solution.iterations <= problem.mass / (8 * least**3 * tolerance**2)
        assert least <= probabilities.min() <= probabilities.max() < 1
        assert violation <= tolerance
        assert solution.violation == pytest.approx(max(violation, 0))
        assert problem.objective(probabilities, 0) <= optimum + 4 * least * problem.mass
        assert 0 <= weights.min() <= weights.sum() <= problem.mass / tolerance


@pytest.mark.filterwarnings("ignore:the solver stopped")
def test_each_step_raises_the_dual_and_ends_at_the_best_scale():
    rescalings = 0
    for seed in range(8):
        problem = random_problem(seed)
        steps = [problem.solve(tolerance=1e-9, max_iterations=count)[0] for count in range(30)]
        assert (np.diff([problem.dual(weights) for weights in steps]) > -1e-12).all()
        for weights in steps:
            assert problem.dual(0.999 * weights) <= problem.dual(weights) + 1e-12
        rescalings += (np.diff(steps, axis=0) < 0).any(axis=1).sum()
    assert rescalings > 0


def worked_case(region=(0,)):
    """One rival, of no regret, that disagrees on the whole region: half of the sample."""
    table, votes = np.array([[1, 1], [-1, 1]]), np.array([0.0, 1.0])
    return Problem(table, votes, np.array(region, int), bounds_of(least=0.05, slack=0.25))


def test_the_case_worked_by_hand():
    # μ = 0.1, so P starts at 1/11: V = 5.5 − 1.25, and the first step is 2V / (0.5 / μ³) = 0.017.
    problem = worked_case()
    with pytest.warns(RuntimeWarning, match="max_iterations=1 "):
        assert problem.solve(max_iterations=1)[0] == pytest.approx([0, 0.017])
    # In the limit 0.5 / P = 1.25, so q = 2/3 and λ = 4/9 − μ².
    weights, _ = problem.solve(tolerance=1e-10)
    assert weights == pytest.approx([0, 0.43444], abs=1e-5)
    assert problem.probabilities(weights) == pytest.approx([0.4])


def test_an_empty_region_needs_no_cover():
    _, solution = worked_case(region=()).solve()
    assert (solution.cover, solution.iterations) == ((), 0)
