"""The exact oracles and both reductions, against enumeration."""

import numpy as np
import pytest
import scipy.sparse

import oac
from oac.batch import Columns, Constants, FiniteClass, Stump, Stumps
from oac.batch.constraints import Constraints
from oac.batch.oracle import Fit, predictions
from oac.batch.rows import column, tidy
from tests.batch.enumeration import KINDS, FitOnly, block, error_of, labels_of, random_case

by_kind = pytest.mark.parametrize("kind", KINDS)
by_route = pytest.mark.parametrize("route", [lambda oracle: oracle, FitOnly], ids=["fast", "fits"])


def fitted(case, route):
    return Fit(route(case.oracle).search(block(case.rows)), case.votes)


@by_kind
@by_route
def test_the_oracle_finds_the_least_error(kind, route):
    for seed in range(100):
        case = random_case(kind, seed)
        fit = fitted(case, route)
        least = error_of(case.table(case.rows), case.votes).min()
        assert error_of(labels_of(fit.best, case.rows), case.votes) == pytest.approx(least)
        assert fit.error == pytest.approx(least)


@by_kind
@by_route
def test_flip_regrets_match_enumeration(kind, route):
    for seed in range(25 if route is FitOnly else 200):
        case = random_case(kind, seed)
        fit, rows = fitted(case, route), np.vstack([case.rows, case.new_rows])
        guesses = predictions(fit.best, block(rows))
        expected = np.where(case.table(rows) != guesses, case.regrets()[:, None], np.inf).min(0)

        exact = fit.search.flip_regrets(fit, -1, np.inf)(block(rows), guesses)
        np.testing.assert_allclose(exact, expected, atol=1e-12)
        for limit in (0.02, 0.2):
            regrets = fit.search.flip_regrets(fit, limit, limit)(block(rows), guesses)
            np.testing.assert_array_equal(regrets <= limit, expected <= limit)


@by_kind
def test_exact_oracles_test_a_block_with_no_fit(kind):
    case = random_case(kind, 0)
    fit, rows = fitted(case, lambda oracle: oracle), block(case.new_rows)
    fit.search.flip_regrets(fit, 0.1, 0.1)(rows, predictions(fit.best, rows))
    assert fit.search.calls == 1


@by_kind
@by_route
def test_the_most_violated_constraint_matches_enumeration(kind, route):
    for seed in range(100):
        case, random = random_case(kind, seed), np.random.default_rng(seed)
        fit, size = fitted(case, route), len(case.rows)
        bounds = Constants(beta_squared=random.uniform(0.001, 0.1)).bounds(
            rows=size, error=fit.error, class_size=12, stream_length=100
        )
        region = np.flatnonzero(random.random(size) < 0.7)
        probabilities = random.uniform(0.05, 0.95, len(region))
        disagreement = (case.table(case.rows) != fit.guesses)[:, region]
        violations = disagreement @ (1 / probabilities - 2) / size
        violations -= bounds.regret_price * case.regrets() + bounds.slack

        calls = fit.search.calls
        worst = Constraints(fit, bounds, region, size).most_violated(probabilities)
        violation = worst.disagreement @ (1 / probabilities) / size - worst.bound
        assert violation == pytest.approx(violations.max())
        assert fit.search.calls == calls + 1


def test_a_threshold_lies_midway_between_rows_with_weight():
    search = Stumps().search(block([[1.0], [2.0], [3.0], [9.0]]))
    assert search.best(np.array([1.0, 0, 0, -1])) == Stump(0, 5.0, -1)


@pytest.mark.parametrize("pair", [(1, np.nextafter(np.float32(1), 2)), (3e38, 3.4e38), (0, 1e-45)])
def test_a_threshold_parts_any_two_values(pair):
    rows = block(np.array(pair, np.float32)[:, None])
    assert Stumps().fit(rows, np.array([-1, 1]), np.ones(2)).predict(rows).tolist() == [-1, 1]


def test_tidy_rows_add_repeats_and_drop_what_is_missing():
    keys, values = [5, 2, 5, 3, 4, 4, 1, 1], [1, 2, 3, np.nan, 1, -1, 3e38, 3e38]
    rows = oac.Block([0, 6, 6, 8], keys, values)
    largest = float(np.finfo(np.float32).max)
    assert [list(tidy(rows).row(i).items()) for i in range(3)] == [
        [(2, 2.0), (5, 4.0)],
        [],
        [(1, largest)],
    ]
    assert [column(rows, key).tolist() for key in (5, 3, 1)] == [
        [4, 0, 0],
        [0, 0, 0],
        [0, 0, largest],
    ]


def test_columns_keep_positions_and_leave_out_new_features():
    matrix = np.array([[0, 0, 2.0], [1, 0, np.nan]])
    columns = Columns(block(matrix))
    np.testing.assert_array_equal(columns.dense(block(matrix)), np.nan_to_num(matrix))
    assert columns.sparse(block([{1: 4, 7: 5}])).toarray().tolist() == [[0, 4, 0]]


def test_very_wide_rows_stay_sparse():
    columns = [7, 2_000_000_000] * 100
    rows = scipy.sparse.csr_array((np.ones(200), columns, np.arange(201)), (200, 2**31 - 1))
    labels = np.tile([1, -1], 100)
    learner = oac.ActiveCover()
    learner.replay(rows, labels)
    np.testing.assert_array_equal(learner.predict_many(rows), labels)
    assert len(Columns(block(rows))) == 3


@pytest.mark.parametrize("table", [[1, -1], [[]], [[1, 2]], [[-1, 0, 1]], [[1], [1, 1]], [["a"]]])
def test_a_bad_table_is_refused(table):
    with pytest.raises(oac.InputError, match="predictions"):
        FiniteClass(table)


def test_a_table_may_be_written_in_three_ways():
    assert FiniteClass([[1, -1]]) == FiniteClass([[1, 0]]) == FiniteClass([[True, False]])
    assert FiniteClass([[1, -1]]) != FiniteClass([[1, 1]])
