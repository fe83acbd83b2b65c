"""The closed forms against reference values and against the general predictor."""

import math

import pytest
from scipy.stats import norm

from oac.errors import InputError
from oac.mixture import (
    Loss,
    Mixture,
    NoSolutionError,
    Schedule,
    best_split,
    one_step,
    passive_error,
    predict,
    querying_threshold,
    separation_for_error,
)


def quality(error):
    return norm.isf(error) ** 2


@pytest.mark.parametrize(
    ("separation", "budget", "expected"),
    [
        (0.5, 10, (4.866769, 1.086557, 0.385478)),
        (1, 4, (2.660254, 1.036312, 0.626795)),
        (2, 5, (2.917262, 0.793360, 1.576114)),
        (4, 10, (4.875, 0.486486, 3.756098)),
    ],
)
def test_best_split_reference_values(separation, budget, expected):
    mixture = Mixture.isotropic(1, separation)
    split = best_split(mixture, budget)
    found = split.random_labels, split.target, quality(split.error)
    assert found == pytest.approx(expected, abs=1e-6)
    surplus = math.sqrt((budget - 1) * separation) - 1
    gain = 1 + surplus**2 / (budget * (surplus + 1) ** 2)
    assert quality(split.error) == pytest.approx(gain * quality(passive_error(mixture, budget)))


@pytest.mark.parametrize("separation", [0.3, 2, 6])
@pytest.mark.parametrize(("first", "budget"), [(110, 500), (250, 300), (400, 2000)])
@pytest.mark.parametrize("target", [-9, 0, 0.5, 2])
def test_one_step_equals_the_predictor(separation, first, budget, target):
    mixture = Mixture.isotropic(100, separation)
    schedule = Schedule([first, budget - first], band=0, loss=["square", Loss("square", target)])
    expected = predict(mixture, schedule).errors[-1]
    assert one_step(mixture, budget, first, target=target).error == pytest.approx(expected)


@pytest.mark.parametrize("separation", [0.5, 2])
@pytest.mark.parametrize("first", [1.05, 1.3, 1.6, 3.1])
@pytest.mark.parametrize("budget", [3.2, 5, 40])
def test_querying_wins_exactly_when_the_condition_holds(separation, first, budget):
    mixture = Mixture.isotropic(1, separation)
    wins = one_step(mixture, budget, first).error < passive_error(mixture, budget)
    assert wins == (budget * separation**2 * (first - 1) > separation + 1)
    assert wins or first <= querying_threshold(mixture)


@pytest.mark.parametrize("separation", [0, 0.5])
def test_below_the_threshold_every_label_is_random(separation):
    mixture = Mixture.isotropic(100, separation)
    split = best_split(mixture, 300)
    assert (split.random_labels, split.target, split.error) == (300, 1, passive_error(mixture, 300))


@pytest.mark.parametrize(("guess", "error"), [(1, 0.1071), (4, 0.1066)])
def test_a_plan_tolerates_a_wrong_separation(guess, error):
    split = best_split(Mixture.isotropic(1, guess), 5)
    outcome = one_step(Mixture.isotropic(1, 2), 5, split.random_labels, target=split.target)
    assert outcome.error == pytest.approx(error, abs=1e-4)


def test_a_budget_within_the_dimension_is_refused():
    with pytest.raises(NoSolutionError, match="100 labels cannot determine 100 weights"):
        best_split(Mixture.isotropic(100, 2), 100)


@pytest.mark.parametrize("positive_rate", [0.5, 0.2, 0.9])
def test_separation_inverts_the_best_error(positive_rate):
    separation = separation_for_error(0.05, positive_rate=positive_rate)
    shift = math.log(positive_rate / (1 - positive_rate)) / (2 * math.sqrt(separation))
    missed, false_alarm = norm.sf([math.sqrt(separation) + shift, math.sqrt(separation) - shift])
    assert positive_rate * missed + (1 - positive_rate) * false_alarm == pytest.approx(0.05)


def test_a_best_error_that_guessing_achieves_is_refused():
    with pytest.raises(InputError, match=r"must be below 0\.1"):
        separation_for_error(0.2, positive_rate=0.1)
