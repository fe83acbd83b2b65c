"""Losses and fits against their definitions and against other solvers."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog, minimize_scalar
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

from oac.mixture import Loss, Mixture, NoSolutionError, bases, fitting, separable_below
from oac.mixture.fitting import fit
from oac.mixture.losses import LOSS_NAMES

DEFINITIONS = {
    "square": lambda margin: (1 - margin) ** 2,
    "absolute": lambda margin: abs(1 - margin),
    "logistic": lambda margin: np.log1p(np.exp(-margin)),
    "exponential": lambda margin: np.exp(-margin),
    "hinge": lambda margin: np.maximum(0, 1 - margin),
}


def sample(count=200, width=8, signal=0.3, seed=0):
    rng = np.random.default_rng(seed)
    signs = np.where(rng.random(count) < 0.35, 1.0, -1.0)
    return rng.standard_normal((count, width)) + signal * signs[:, None], signs


def wide_sample():
    rng = np.random.default_rng(0)
    rows = sparse.random_array((80, 1500), density=0.02, format="csr", rng=rng)
    return rows, rng.choice([-1.0, 1.0], 80)


@pytest.mark.parametrize("name", LOSS_NAMES)
@pytest.mark.parametrize("step", [0.01, 1, 300])
def test_the_pull_leads_to_the_proximal_point(name, step):
    margins = np.array([-20, -1, 0.5, 0.999, 8])
    for start, pull in zip(margins, Loss(name).pull(margins, step), strict=True):
        best = minimize_scalar(
            lambda end, start=start: step * DEFINITIONS[name](end) + (end - start) ** 2 / 2,
            bounds=(-25, 25),
            options={"xatol": 1e-9},
        )
        assert start + step * pull == pytest.approx(best.x, abs=1e-5)


@pytest.mark.parametrize("data", [sample, wide_sample])
@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("square", Ridge(alpha=1, tol=1e-12)),
        ("logistic", LogisticRegression(C=0.5, tol=1e-10)),
        ("hinge", SVC(kernel="linear", C=0.5, tol=1e-8)),
    ],
)
def test_penalised_fits_match_scikit_learn(data, name, peer):
    rows, signs = data()
    model = fit(rows, signs, [(Loss(name), len(signs))], ridge=2, intercept=True)
    peer.fit(rows.toarray() if sparse.issparse(rows) else rows, signs)
    assert model.weights == pytest.approx(np.ravel(peer.coef_), abs=2e-3)
    assert model.intercept == pytest.approx(np.ravel(peer.intercept_)[0], abs=2e-3)


def test_mixed_kinked_losses_match_a_linear_programme():
    rows, signs = sample()
    batches = [(Loss("hinge"), 120), (Loss("absolute", 0.5), 80)]
    weights = fit(rows, signs, batches, ridge=0, intercept=False).weights
    signed, targets = rows * signs[:, None], np.repeat([1, 0.5], [120, 80])
    best = linprog(
        np.repeat([0, 1], [8, 200]),
        np.block([[-signed, -np.eye(200)], [signed[120:], -np.eye(200)[120:]]]),
        np.append(-targets, targets[120:]),
        bounds=[(None, None)] * 8 + [(0, None)] * 200,
    )
    gaps = targets - signed @ weights
    assert gaps[:120].clip(0).sum() + abs(gaps[120:]).sum() == pytest.approx(best.fun, rel=1e-5)


def test_mixed_smooth_losses_reach_a_stationary_point():
    rows, signs = sample()
    batches = [(Loss("exponential"), 150), (Loss("square", 0.3), 50)]
    weights = fit(rows, signs, batches, ridge=0, intercept=False).weights
    margins = signs * (rows @ weights)
    slopes = np.append(-np.exp(-margins[:150]), 2 * (margins[150:] - 0.3))
    assert (signs * slopes) @ rows == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("name", ["square", "logistic"])
def test_units_offsets_and_repeated_columns_change_no_score(name):
    rows, signs = sample()
    awkward = np.column_stack([rows * np.geomspace(1e-6, 1e6, 8), rows[:, 0], np.ones(200)])
    awkward[:, 4] += 1e9
    scores = []
    for matrix in (rows, awkward):
        model = fit(matrix, signs, [(Loss(name), 200)], ridge=0, intercept=True)
        scores.append(matrix @ model.weights + model.intercept)
    assert scores[1] == pytest.approx(scores[0], abs=1e-4)


@pytest.mark.parametrize("name", ["square", "logistic", "hinge"])
def test_the_row_span_and_the_sparse_solvers_agree(name, monkeypatch):
    words, signs = wide_sample()
    rows = sparse.hstack([words, 1e7 * sample(80, 1)[0]], format="csr")
    spanned = fit(rows, signs, [(Loss(name), 80)], ridge=2, intercept=True)
    monkeypatch.setattr(bases, "WIDEST_FACTORED", 0)
    monkeypatch.setattr(fitting, "whitening_basis", partial(bases.whitening_basis, widest=0))
    iterated = fit(rows, signs, [(Loss(name), 80)], ridge=2, intercept=True)
    assert spanned.weights == pytest.approx(iterated.weights, abs=1e-3)
    assert rows @ spanned.weights == pytest.approx(rows @ iterated.weights, abs=1e-2)


@pytest.mark.parametrize("name", ["logistic", "exponential", "hinge"])
def test_separable_rows_need_a_ridge(name):
    rows, signs = sample(signal=3)
    with pytest.raises(NoSolutionError, match=r"separable.*add a ridge"):
        fit(rows, signs, [(Loss(name), 200)], ridge=0, intercept=True)


@pytest.mark.parametrize(("factor", "fewest", "most"), [(0.75, 17, 20), (1.3, 0, 3)])
def test_samples_turn_inseparable_at_the_predicted_size(factor, fewest, most):
    limit = separable_below(Mixture.isotropic(80, 80 * 0.11**2, positive_rate=0.35), intercept=True)
    separable = 0
    for seed in range(20):
        rows, signs = sample(round(factor * limit), 80, 0.11, seed)
        try:
            fit(rows, signs, [(Loss("logistic"), len(signs))], ridge=0, intercept=True)
        except NoSolutionError:
            separable += 1
    assert fewest <= separable <= most


def test_too_few_rows_need_a_ridge():
    rows, signs = sample(count=8)
    with pytest.raises(NoSolutionError, match="8 labels cannot determine 8 weights"):
        fit(rows, signs, [(Loss(), 8)], ridge=0, intercept=False)
