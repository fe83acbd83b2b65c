"""AUC and gain on curves small enough to work out by hand."""

import math

import numpy as np
import pytest

from oac.evaluation import BUDGETS, Curve, auc, doubling_budgets, gain, padded_auc


def test_the_budgets_double_from_ten_and_end_at_the_last():
    assert BUDGETS == (10, 20, 40, 80, 160, 320, 640, 1280, 2560, 5120, 10240)
    assert doubling_budgets(50) == (10, 20, 40, 50)
    assert doubling_budgets(41) == (10, 20, 40, 41)
    assert doubling_budgets(10) == (10,)
    assert doubling_budgets(3) == (3,)


def test_each_doubling_adds_the_mean_of_its_two_errors():
    # (0.4 + 0.2)/2 + (0.2 + 0.1)/2
    curve = Curve((10, 20, 40), (10, 20, 40), (0.4, 0.2, 0.1), stream_rows=1000)
    assert curve.auc(padded=False) == pytest.approx(0.45)
    assert curve.auc() == pytest.approx(0.45)


def test_a_curve_that_ends_early_is_padded_with_its_last_error():
    curve = Curve((10, 20, 40, 80), (10, 20, 20, 20), (0.4, 0.2, 0.1, 0.1), stream_rows=1000)
    assert curve.auc(padded=False) == pytest.approx(0.3)
    assert curve.auc() == pytest.approx(0.3 + 2 * 0.1)


def test_padding_ends_with_a_short_stream():
    curve = Curve((10, 20, 40, 80), (10, 15, 15, 15), (0.4, 0.2, 0.2, 0.2), stream_rows=30)
    assert curve.auc() == pytest.approx(0.3 * math.log2(1.5) + 0.2)


def test_giving_up_after_three_labels_is_perfect_as_printed_and_poor_when_padded():
    quitter = Curve(BUDGETS, (3,) * 11, (0.5,) * 11, stream_rows=100_000)
    base = Curve(BUDGETS, BUDGETS, (0.2,) * 11, stream_rows=100_000)
    assert quitter.auc(padded=False) == 0
    assert gain(quitter.auc(padded=False), base=base.auc(padded=False)) == 1
    assert quitter.auc() == pytest.approx(5)
    assert gain(quitter.auc(), base=base.auc()) == pytest.approx(-1.5)


def test_a_learner_that_never_asks_has_a_finite_area():
    assert auc([0, 0], [0.5, 0.5]) == 0
    assert padded_auc([0, 0], [0.5, 0.5], first=10, last=40) == 1


def test_a_stack_of_curves_may_have_an_end_each():
    queries, errors = [[10, 20], [10, 20]], [[0.4, 0.2], [0.2, 0.1]]
    areas = padded_auc(queries, errors, first=10, last=[20, 80])
    np.testing.assert_allclose(areas, [0.3, 0.15 + 2 * 0.1])


def test_gain_is_the_share_saved():
    gains = gain([1.5, 2, 3, 0, 1], base=[2, 2, 2, 0, 0])
    assert gains.tolist() == [0.25, 0, -0.5, 0, -math.inf]
