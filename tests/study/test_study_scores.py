"""The study's summaries on tables small enough to work out by hand."""

import numpy as np
import pytest

from bench.report import summary
from bench.sweep import scores
from bench.sweep.results import Results, SetSummary
from bench.sweep.worker import RUN
from oac.evaluation import BUDGETS

# By set, setting and permutation. The medians are (0.9, 0.1), (0.0, 0.2) and (0.0, 0.3).
GAINS = np.array(
    [
        [[0.9, 1.0, -5.0], [0.1, 0.1, 0.1]],
        [[0.0, 0.0, 0.8], [0.2, 0.1, 0.3]],
        [[0.0, 0.0, 0.0], [0.3, 0.3, 0.3]],
    ]
)


def flat_runs(*curves):
    """One set and one permutation; a setting is (labels at most, error)."""
    runs = [(np.minimum(BUDGETS, most), np.full(11, error), 0) for most, error in curves]
    return np.array(runs, RUN).reshape(1, -1, 1)


def results_of(baseline, *curves):
    grid = [{"c0": 2**at} for at in range(len(curves))]
    sets = [SetSummary("flat", "made", 20_000, 100)]
    return Results(sets, {"oac": grid}, flat_runs(baseline), {"oac": flat_runs(*curves)})


def test_tuned_takes_each_sets_best_median():
    assert scores.best_per_set(GAINS).tolist() == [0, 1, 1]
    assert scores.tuned(GAINS).value == pytest.approx((0.9 + 0.2 + 0.3) / 3)


def test_fixed_takes_the_best_mean_of_medians():
    assert scores.best_fixed(GAINS) == 0
    assert scores.fixed(GAINS).value == pytest.approx(0.3)


def test_a_set_that_is_left_out_has_no_say_in_its_setting():
    # The first set gets setting 1, and the others setting 0.
    assert scores.fixed_without_set(GAINS).value == pytest.approx((0.1 + 0 + 0) / 3)


def test_a_permutation_that_is_left_out_has_no_say_in_its_setting():
    # The sets score (0.1, 0.1, −5), (0, 0, 0.3) and (0.3, 0.3, 0.3).
    assert scores.tuned_without_permutation(GAINS).value == pytest.approx((0.1 + 0 + 0.3) / 3)


def test_the_interval_of_a_mean_is_about_two_standard_errors_each_way():
    by_set = np.random.default_rng(0).normal(size=400)
    reach = 1.96 * by_set.std() / 20
    expected = by_set.mean() - reach, by_set.mean() + reach
    assert scores.tuned(by_set[:, None, None]).interval == pytest.approx(expected, abs=0.01)


def test_each_resample_chooses_its_own_fixed_setting():
    # Only a resample of nothing but the second set is as low as 0.2; setting 0 would give it 0.
    assert scores.fixed(GAINS).interval == pytest.approx((0.2, 0.9))


def test_differences_are_paired_by_set():
    lead = scores.tuned(GAINS + 0.05) - scores.tuned(GAINS)
    assert (lead.value, *lead.interval) == pytest.approx((0.05, 0.05, 0.05))


def test_the_run_that_gives_up_after_three_labels_wins_only_as_printed():
    results = results_of((10_240, 0.2), (3, 0.5), (10_240, 0.15))
    assert results.gains("oac").ravel() == pytest.approx([-1.5, 0.25])
    table = summary.all_scores(results)
    assert table["AUC-GAIN"]["oac"].value == pytest.approx(0.25)
    assert table["AUC-GAIN as printed"]["oac"].value == 1


def test_a_best_setting_that_gives_up_is_followed_by_the_best_that_does_not():
    results = results_of((10_240, 0.2), (500, 0.3), (3, 0.1), (500, 0.15), (3, 0.12))
    lines = summary.settings_table(results).replace(" ", "").splitlines()
    assert lines[2:] == ["|OAC|c0=2^1|0.500|3|1of1|", "|OAC|c0=2^2|0.250|500|0of1|"]


def test_a_perfect_baseline_counts_as_one_mistake():
    results = results_of((10_240, 0), (10_240, 0.02), (10_240, 0))
    assert results.improvements(results.chosen("oac", 0)).ravel() == pytest.approx([-2] * 11)
    assert results.gains("oac").ravel() == pytest.approx([-20, 0])
